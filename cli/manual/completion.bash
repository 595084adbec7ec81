# shellcheck shell=bash disable=SC2154 # The tables come before this file.
# Completion for longpole. The tables above say which options each command has, and which words
# may follow each option and key. Where there are none, bash offers files.
_longpole() {
    local -a words
    local line=${COMP_LINE:0:COMP_POINT}
    # COMP_WORDS would be split at each = as well.
    read -ra words <<<"$line"
    [[ $line == *[[:space:]] ]] && words+=("")
    local command=${words[1]} word=${words[-1]} before=${words[-2]} offers
    COMPREPLY=()

    if [[ " ${words[*]:0:${#words[@]}-1} " == *" -- "* ]]; then
        [[ $before == -- && $word != */* ]] && mapfile -t COMPREPLY < <(compgen -c -- "$word")
        return 0
    fi
    while [[ $word == ?*=* ]]; do
        before=${word%%=*} word=${word#*=}
    done

    if ((${#words[@]} == 2)) || [[ $before == help ]]; then
        offers=${!_longpole_options[*]}
    elif [[ $word == -* ]]; then
        offers=${_longpole_options[$command]}
    elif [[ $before == --set ]]; then
        offers=$_longpole_keys
        compopt -o nospace 2>/dev/null
    else
        offers=${_longpole_values[$command $before]:-${_longpole_values[$before]}}
    fi
    mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$word")
}
complete -o default -F _longpole longpole
