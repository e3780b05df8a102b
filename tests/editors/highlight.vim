" Checks the sample that test_editors.c wrote: a line's first word is the kind of its last.
set encoding=utf-8 runtimepath^=editors/vim
filetype on
syntax on
edit

function! s:KindAt(line, column)
  let kind = substitute(synIDattr(synID(a:line, a:column, 1), 'name'), '^stencil', '', '')
  if index(['Declaration', 'Statement', 'Clause', 'Type', 'Constant'], kind) >= 0
    return 'Keyword'
  endif
  return kind ==# '' ? 'Plain' : kind
endfunction

let s:wrong = []
for s:line in range(1, line('$'))
  let s:text = getline(s:line)
  let s:found = s:KindAt(s:line, strlen(substitute(s:text, '($', '', '')))
  if s:found !=# split(s:text)[0]
    call add(s:wrong, s:text . ' is ' . s:found)
  endif
endfor
call writefile(s:wrong, '/dev/stdout', 'a')
execute empty(s:wrong) ? 'quit' : 'cquit'
