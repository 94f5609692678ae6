# Writes the window's man page from its --help:  cmake -DPROGRAM=... -DVERSION=... -DPAGE=... -P this

execute_process(COMMAND ${PROGRAM} --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "-" "\\-" help "${help}")
string(REGEX REPLACE "^([^\n]+)\\.\n+Usage: ([^\n]+)\n+" "\\1\n.SH SYNOPSIS\n\\2\n.SH DESCRIPTION\n" help "${help}")
string(REGEX REPLACE "\n\n(  \\\\-)" "\n.SH OPTIONS\n\\1" help "${help}")
string(REGEX REPLACE "\n  (\\\\-[^ ]+( [^ ]+)*)  +" "\n.TP\n\\\\fB\\1\\\\fR\n" help "${help}")
string(REPLACE "\n  " "\n.PP\n" help "${help}")
file(WRITE ${PAGE} ".TH sheetlight\\-gui 1 \"\" \"Sheetlight ${VERSION}\"\n.nh\n.ad l\n.SH NAME\n"
                   "sheetlight\\-gui \\- ${help}.SH \"SEE ALSO\"\n\\fBsheetlight\\fR(1)\n")
