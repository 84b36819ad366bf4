#compdef gpuscope
# What may come next on a gpuscope command line. This part is the same for bash and zsh, which needs the line above.

# COMMAND: sets `flags` to its options, each as NAME:MEANING.
_gpuscope_flags() {
    case $1 in
@OPTION_CASES@
    esac
}

# COMMAND OPTION: for the option's value, sets `names` to offer, the `kind` of thing to offer besides, and the `count`
# if that is not one. The option "" stands for plain words. Fails for an option without a value.
_gpuscope_value() {
    names='' kind=none count=one
    case "$1 $2" in
@VALUE_CASES@
    *) return 1 ;;
    esac
}

# CURRENT EARLIER...: takes the word at the cursor and those between it and "gpuscope". Sets `verbs` or `flags`, or
# `names` and `kind`. In a word such as --view=k, `lead` is the part before the value. For the program that follows
# "--", `program_at` is the number of words before it.
_gpuscope_offer() {
    local current=$1 command=analyze option='' given=0 seen=0 word count
    shift
    local -a known
    known=(
@COMMAND_LIST@
    )
    for word in "${known[@]}"; do
        [[ ${1-} != "${word%%:*}" ]] || command=$1
    done
    for word in "$@"; do
        seen=$((seen + 1))
        case $word in
        --)
            _gpuscope_value "$command" --
            [[ $kind != program ]] || program_at=$((seen + 1))
            return 0
            ;;
        --*=*) option=${word%%=*} given=1 ;;
        -?*) option=$word given=0 ;;
        *) given=$((given + 1)) ;;
        esac
    done

    if [[ $current == --*=* ]]; then
        lead=${current%%=*}=
        _gpuscope_value "$command" "${current%%=*}"
    elif [[ $current == -* ]]; then
        _gpuscope_flags "$command"
    elif [[ -z $option ]] || ! _gpuscope_value "$command" "$option" || [[ $given != 0 && $count != many ]]; then
        _gpuscope_value "$command" ''
        [[ $# != 0 ]] || verbs=("${known[@]}")
        [[ $kind != none ]] || _gpuscope_flags "$command"
    elif [[ $kind == none && ($given != 0 || $count == optional) ]]; then
        # The list may go on, or a plain word may end it.
        word=$names
        _gpuscope_value "$command" ''
        names=$word
    fi
    return 0
}
