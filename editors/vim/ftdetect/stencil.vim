" Gives stenjit's specs a file type.
autocmd BufNewFile,BufRead *.stencil setlocal filetype=stencil
