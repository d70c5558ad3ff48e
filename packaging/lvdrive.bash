# Bash completion for lvdrive. Commands and options come from its --help.

_lvdrive() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} words=
    COMPREPLY=()
    if [[ $before == -- ]]; then
        mapfile -t COMPREPLY < <(compgen -c -- "$word")
        return
    elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
        return
    elif ((COMP_CWORD == 1)); then
        words=$("$1" --help | awk '/^Example/ { exit } /^  [-a-z]/ { print $1 }')
    elif [[ $before == --menu ]]; then
        words='basic elf'
    elif [[ $word == -* ]]; then
        words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oP '^( {6}|  -\w, )\K--[a-z-]+')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _lvdrive lvdrive
