// Reads specs from files and text, and follows their includes.
#ifndef SJ_LANG_LOAD_H
#define SJ_LANG_LOAD_H

#include "lang/syntax.h"

typedef LIST(const char *) FolderList;

// `blame` is where the file was asked for, or NULL.
const Source *source_from_file(Arena *arena, const char *path, const Location *blame);
const Source *source_from_text(Arena *arena, const char *name, const char *text);

// The declarations with each include replaced by those of its file. `path` is the file that `spec`
// came from, or NULL. A file is looked for beside the one that includes it, then in `folders`.
Spec expand_includes(Arena *arena, Spec spec, const char *path, const FolderList *folders,
                     const Reporter *reporter);

#endif
