
# The part for bash, which needs no package of completions.
_gpuscope() {
    # COMP_WORDS has been cut at = and : too.
    local i line=${COMP_LINE:0:COMP_POINT} piece
    local -a words=() verbs=() flags=() offers=()
    for ((i = 0; i <= COMP_CWORD; i++)); do
        piece=${COMP_WORDS[i]}
        [[ $i != 0 && $line != [[:space:]]* ]] || words+=('')
        line=${line#"${line%%[![:space:]]*}"}
        words[${#words[@]} - 1]+=${line:0:${#piece}}
        line=${line:${#piece}}
    done

    local last=$((${#words[@]} - 1)) names='' kind=none lead='' program_at=''
    _gpuscope_offer "${words[last]}" "${words[@]:1:last-1}"
    [[ -z $program_at || $program_at == "$last" ]] || kind=file

    read -r -a offers <<<"$names ${verbs[*]%%:*} ${flags[*]%%:*}"
    COMPREPLY=()
    for piece in "${offers[@]}"; do
        [[ $piece != "${words[last]#"$lead"}"* ]] || COMPREPLY+=("$piece")
    done
    if [[ $kind == file && ${#COMPREPLY[@]} != 0 && -n $2 && -n $(compgen -f -- "$2") ]]; then
        # `gpuscope p` may go on as profile or as profile.sqlite.
        compopt -o filenames
        mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$2")
    fi
    case $kind in
    file) compopt -o default ;;
    folder) compopt -o dirnames ;;
    program)
        compopt -o filenames
        mapfile -t COMPREPLY < <(compgen -c -- "$2")
        ;;
    esac
}

complete -F _gpuscope gpuscope
