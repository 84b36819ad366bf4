
# The part for zsh.
_gpuscope() {
    local names='' kind=none lead='' program_at='' result=1 expl
    local -a verbs flags
    _gpuscope_offer "$PREFIX" "${(@)words[2,CURRENT-1]}"
    if [[ -n $program_at ]]; then
        shift $program_at words
        (( CURRENT -= program_at ))
        _normal
        return
    fi

    [[ -z $lead ]] || compset -p ${#lead}
    (( $#verbs )) && _describe -t verbs command verbs && result=0
    (( $#flags )) && _describe -t flags option flags && result=0
    [[ -n $names ]] && _wanted values expl value compadd -- ${=names} && result=0
    case $kind in
    file) _files && result=0 ;;
    folder) _files -/ && result=0 ;;
    program) _alternative 'commands:program:_command_names -e' 'files:file:_files' && result=0 ;;
    esac
    return result
}

_gpuscope "$@"
