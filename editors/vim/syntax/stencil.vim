" Highlighting for stenjit's specs. tests/test_editors.c compares its words with the language's.
if exists('b:current_syntax')
  finish
endif

syntax case match
syntax iskeyword @,48-57,_,181,192-214,216-246,248-255

syntax keyword stencilDeclaration axis boundary const def field include init output proc real run
syntax keyword stencilDeclaration scalar spectrum step
syntax keyword stencilStatement assert ddt else for if integrate let over repeat solve then until
syntax keyword stencilStatement where with
syntax keyword stencilClause cells from hi lo nodes periodic staggered steps to
syntax keyword stencilClause clamp fill gradient robin value
syntax keyword stencilClause atol limit max_step method rtol tol
syntax keyword stencilType complex f32 f64 i32 u8
syntax keyword stencilConstant I istep iterations pi t
syntax keyword stencilConstant bicgstab cg euler multigrid rk2 rk3 rk4 stiff

" A spec may give these names to its own things, so only a call counts.
syntax match stencilFunction /\v<(abs|sign|sqrt|cbrt|pow|floor|ceil|round|min|max|random)\ze\s*\(/
syntax match stencilFunction /\v<(exp|expm1|log|log1p|log10|erf)\ze\s*\(/
syntax match stencilFunction /\v<(sin|cos|tan|asin|acos|atan|atan2|sinh|cosh|tanh)\ze\s*\(/
syntax match stencilFunction /\v<(diff|diff2|laplace|sdiff|avg|shift|probe|deposit|inner)\ze\s*\(/
syntax match stencilFunction /\v<(sum|mean|minval|maxval|fft|ifft|dealias|re|im|conj)\ze\s*\(/
syntax match stencilConstant /\v<fft>(\s*\()@!/

syntax match stencilNumber /\v(<\d+\.?\d*|\.\d+)([eE][-+]?\d+)?/
syntax match stencilOperator /[-+*\/%^<>=!&|?]/
syntax region stencilString start=/"/ skip=/\\./ end=/"/ oneline
syntax match stencilComment /\v(\/\/|#).*/ contains=@Spell
syntax region stencilComment start=/\/\*/ end=/\*\// contains=@Spell
syntax sync fromstart

highlight default link stencilDeclaration Keyword
highlight default link stencilStatement Statement
highlight default link stencilClause StorageClass
highlight default link stencilType Type
highlight default link stencilConstant Constant
highlight default link stencilFunction Function
highlight default link stencilNumber Number
highlight default link stencilOperator Operator
highlight default link stencilString String
highlight default link stencilComment Comment

let b:current_syntax = 'stencil'
