# Reads the overview and each command's help, and then fills in the template of the man page.

function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/`/, "\\(ga", text)
    return "\\&" text
}

# An entry is a name, one space, a value that may be empty, more spaces, and a summary.
function entry(line,    words, summary, heading) {
    split(line, words, / /)
    summary = line
    sub(/^  [^ ]+ [^ ]* +/, "", summary)
    heading = "\\fB" escaped(words[3]) "\\fR \\fI" escaped(words[4]) "\\fR"
    return ".TP\n" heading "\n" escaped(summary) "\n"
}

# Flags that the same commands take are listed together.
function flag_sections(    i, takers, order, count, members, text) {
    for (i = 1; i <= flag_count; i++) {
        takers = commands_of[flags[i]]
        if (!(takers in members))
            order[++count] = takers
        members[takers] = members[takers] entry(flags[i])
    }
    for (i = 1; i <= count; i++)
        text = text ".SS \"For " order[i] "\"\n" members[order[i]]
    return text
}

function note_flag(line) {
    if (line in commands_of) {
        commands_of[line] = commands_of[line] ", " command
    } else {
        flags[++flag_count] = line
        commands_of[line] = command
    }
}

function with_settings(line,    place) {
    sub(/@VERSION@/, version, line)
    place = index(line, "@PREFIX@")
    return place ? substr(line, 1, place - 1) escaped(prefix) substr(line, place + 8) : line
}

NR != FNR {
    if ($0 == "@COMMANDS@") printf "%s", commands
    else if ($0 == "@FLAGS@") printf "%s", flag_sections()
    else if ($0 == "@DETAILS@") printf "%s", details
    else if ($0 == "@SCHEDULE_KEYS@") printf "%s", keys
    else if ($0 == "@EXIT_STATUS@") printf "%s", status
    else print with_settings($0)
    next
}

/^Usage: / { command = $3; part = ""; next }
/^Commands:$/ { part = "commands"; next }
/^Flags:$/ { part = "flags"; next }
/^Schedule keys:$/ { part = "keys"; keys = ""; next }
sub(/^Exit status: /, "") { part = "status" }
/^$/ { part = part == "flags" ? "after flags" : part == "commands" ? "" : part; next }

part == "after flags" { details = details ".SS " command "\n.nf\n"; part = "details" }
part == "commands" { commands = commands entry($0) }
part == "flags" { note_flag($0) }
part == "details" { details = details escaped($0) "\n" }
part == "keys" { keys = keys escaped($0) "\n" }
part == "status" { status = status escaped($0) "\n" }
