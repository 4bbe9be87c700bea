#!/usr/bin/env bats
# shellcheck disable=SC2154  # bats sets stderr
load common

SOURCE=$BATS_TEST_DIRNAME/fixtures/faulty_kernels.c
export TILEBENCH_PLUGIN_PATH=$BATS_FILE_TMPDIR

setup_file() {
    build_plugin "$SOURCE" "$BATS_FILE_TMPDIR/faulty.so"
}

# site NAME: the file and line whose comment holds NAME.
site() {
    echo "faulty_kernels.c:$(grep -nE "; +/\*.* $1 .*\*/$" "$SOURCE" | cut -d: -f1)"
}

check() {
    tilebench check --default dtype=f16 --default target=ascend910b2 --default policy=balanced \
        --default cores=1 --default buffers=2 --op "$@"
}

# catches OP FAULT TEXT [ARGUMENT...]: check blames the operator's line, with the text and a hint.
catches() {
    run -1 check "$1" "${@:4}"
    echo "$output"
    [[ $output == *"$(site "$1"): error[$2]: core "[0-9]*", tile "[0-9]*"$3"*"  hint: "?* ]]
}

smallest_is() {
    [[ $output == *"smallest failing case has a shape of $1:"* ]]
}

@test "every built-in operator passes on every target" {
    unset TILEBENCH_PLUGIN_PATH
    run -0 tilebench check --checked --policy balanced --dtype f16,i8 --cores 3 --buffers 2
    local sound
    sound=$(grep -c 'the kernel is sound in [1-9]' <<<"$output")
    [[ $sound -eq $(tilebench list ops | sed 1d | grep -vc '^matmul ') ]] # which balanced does not cut
    run -0 tilebench check --checked --op matmul --policy auto --dtype f16,i8 --cores 3 --buffers 2
    [[ $output == *'matmul: the kernel is sound in '[1-9]* ]]
    run -0 tilebench check --checked --policy auto --dtype all --shape 37x29 --layout all \
        --op add,nan_to_num,nan_to_num_inplace,less_equal,less_equal_select,stack --target all
    [[ $(grep -c 'the kernel is sound in [1-9]' <<<"$output") -eq 6 ]]
}

@test "sound kernels pass: with their own stages, at whole blocks, through pointers" {
    run -0 tilebench check --op sound_stages --dtype f16 --policy balanced
    run -0 check sound_offset_by_eight --dtype f32
    run -0 check sound_by_pointer --dtype i8
}

@test "out of bounds: an end offset as a length" {
    catches end_as_length out-of-bounds "96 f16 at byte 128 of buffer 1, so it needs 320 bytes"
    smallest_is 96
    catches copies_to_the_end out-of-bounds \
        "a copy of 96 elements from 64 on reaches past the tensor, which has 96" --shape 96 --tile 64
}

@test "out of bounds: a negative tail, also wrapped to 32 bits" {
    catches negative_tail out-of-bounds "has a length of -63"
    catches wrapped_tail out-of-bounds "4294967233, which is -63 wrapped to 32 bits"
}

@test "out of bounds: an input that the operator lacks" {
    catches no_such_input out-of-bounds "there is no input 1; the call has 1"
}

@test "out of bounds: through a pointer" {
    run -1 check runs_over --dtype f32 --path staged
    [[ $output == *"runs_over: error[out-of-bounds]"*"past the 32 bytes of buffer 1"* ]]
    smallest_is 8
    run -1 check runs_under --buffers 1
    [[ $output == *"runs_under: error[out-of-bounds]"*"before the 32 bytes of buffer 0"* ]]
    run -1 check scribbles
    [[ $output == *"scribbles: error[out-of-bounds]: wrote before the start of the output"* ]]
}

@test "unaligned: an operand that is offset by one f32" {
    catches offset_by_one unaligned "starts at byte 4 of its buffer" --dtype f32
    smallest_is 2
}

@test "unaligned: a copy that a chip would silently round down" {
    catches unpadded unaligned "a copy of 23 f16 would silently round down to 16" \
        --target ascend910a --shape 23
    run -0 check unpadded
}

@test "buffer too small" {
    catches small_buffer buffer-too-small "1024 f16 need 2048 bytes, and buffer 0 has 1024" \
        --shape 1024
    catches small_buffer buffer-too-small ""
    smallest_is 513
}

@test "length mismatch" {
    catches compares_halves length-mismatch "has 256 elements, but the second source has 128" \
        --dtype f32 --shape 256
}

@test "operand type" {
    catches mixes_types operand-type "is f16, but the second source is f32"
    catches numbers_as_mask operand-type "the mask is f16, but must be a mask"
    catches copies_a_mask operand-type "a mask exists only in the UB"
    catches compares_complex operand-type "does not take c64"
    catches no_such_dtype operand-type "has the dtype 16"
    catches real_scalar operand-type "tb_real(2) counts as 0 in i8" --dtype i8
}

@test "scope: after tb_free, on another core, outside the UB" {
    catches frees_early scope "was freed by tb_free at $(site freed_here)"
    catches keeps_a_static scope "comes from another core" --cores 2
    [[ $output == *"core 1, tile 0, Compute"* ]]
    catches keeps_for_long scope "was freed" --shape 12800 --tile 32
    [[ $output == *"core 0, tile 400, Compute"* ]]
    catches keeps_for_long scope "was freed" --shape 12800 --tile 32 --cores 2
    [[ $output == *"core 1, tile 0, Compute"* ]]
    catches uses_the_stack scope "has no buffer"
}

@test "queue: empty, full, never freed, and the wrong one" {
    catches never_enqueues queue "the queue is empty"
    catches never_frees queue "has 2 buffers and none is free" --shape 64 --tile 32
    catches never_frees_at_all queue "this buffer is never freed" --shape 32 --tile 32
    [[ $output == *"core 0, tile 0: "* ]]
    catches enqueues_early queue "is waiting in queue 1"
    catches frees_elsewhere queue "is not one of this queue's"
    catches allocates_a_temp queue "buffer 2 is a temporary"
    catches no_such_buffer queue "there is no buffer 5"
}

@test "race: a copy and a vector step with no queue between them" {
    catches skips_the_queue race "tb_mul: reads byte 0 of the first source on V, while tb_copy_in at "
    catches stores_at_once race "tb_copy_out: reads byte 0 of the local tensor on MTE3, while tb_mul at "
    catches loads_a_temp race "may still be writing it on MTE2"
}

@test "race: in place, a core reads what another writes" {
    catches reads_the_first race "reads element 0 of the output, while tb_copy_out at " --cores 2 --shape 32
    run -0 check reads_the_first --shape 32 --tile 64
}

@test "queue: 6 buffers at one position on ascend910a" {
    run -2 check three_queues_in --target ascend910a
    [[ $output == *"nothing was proved: too many buffers: 6 at VECIN"* ]]
    run -0 check three_queues_in --target ascend910a --buffers 1,2
    [[ $output == *"One reason: too many buffers"* ]]
}

@test "uninitialised: stale contents times 0, and a tail that nothing wrote" {
    catches times_zero uninitialised "reads element 0 of the 1 in the first source (buffer 2)"
    catches skips_tail uninitialised "reads element 16 of the 17" --shape 17
}

@test "stale mask: the first wrong element" {
    catches stale_mask stale-mask "but the reference gives" --shape 256
    [[ $output =~ tile\ 0:\ element\ (12[89]|13.)\ is ]]
    run -0 check stale_mask --tile 256
}

@test "overlap and gap" {
    catches stores_at_zero overlap "cores 0 and 1 both write elements 0 to " --cores 2
    catches stores_at_zero overlap "writes elements 0 to 15 of the output, beyond its tile" \
        --target host --policy dynamic --cores 2 --shape 32 --tile 32
    run -0 check sound_stages --target host --policy dynamic --cores 2 --shape 41 --tile 32
    catches casts_in_place overlap "overlap in buffer 0"
    run -1 check never_stores
    [[ $output == *"never_stores: error[gap]: core 0, tile 0: element 0 is "* ]]
}

@test "a wrong result is traced to its size and its line, and the command shows it" {
    catches doubles wrong-result "but the reference gives"
    smallest_is 5001
    run -1 bash -c "$(sed -n 's/.*see it: //p' <<<"$output")"
    [[ $output == *"where Compute ends:"*"error[wrong-result]"* ]]
}

@test "a large shape is planned but not run, unless --checked asks" {
    run -0 check mixes_types --shape 2M
    [[ $output == *"was not run above 1048576 elements"* ]]
    catches mixes_types operand-type "" --shape 2M --checked
    run -2 check mixes_types --shape 1024G --checked
    [[ $output == *"is free"* ]]
}

@test "unsound declarations are refused" {
    refused "declares 18 buffers; it may have 1 to 16" check --op declares_too_many
    refused "declares buffer 1 without a valid" check --op declares_negative
    refused "an operand's queue, as a temporary" check --op declare_no_queue
}

@test "unsound shape inference is refused, with the reason for a dtype that the operator takes" {
    refused "infers_nothing inferred no valid rank" check --op infers_nothing
    refused "refused its inputs, and gave no reason" check --op refuses_silently --dtype f64,f32
    refused "[128], to which input 0, [64], does not broadcast" check --op infers_twice --shape 64
}

@test "pieces must lie in their inputs, and add up to the tile" {
    run -1 check piece_too_late
    [[ $output == *"error[out-of-bounds]"*"from 1 on reaches past the tensor, which has 1"* ]]
    run -1 check piece_too_short --shape 40
    [[ $output == *"error[length-mismatch]"*"listed 39 elements for a tile of 40"* ]]
    run -1 check pieces_too_many
    [[ $output == *"error[out-of-bounds]"*"returned 2, and the call has 1 input"* ]]
}

sweep() {
    tilebench sweep --dtype f32 --cores 1 --policy balanced --tile auto --repetitions 3 \
        --min-time 10us -o run.jsonl "$@"
}

@test "sweep --checked finds a fault that the host forgives" {
    run -0 sweep --op offset_by_one --shape 64
    run -1 sweep --op offset_by_one,add --shape 64 --checked --force
    jq -se --arg site "$(site offset_by_one)" 'map(select(.record == "point")) |
        (.[0] | .status == "wrong" and (.reason | contains($site + ": error[unaligned]"))) and
        .[1].status == "ok"' run.jsonl
    jq -se '.[0].settings.checked' run.jsonl
    run -2 sweep --op offset_by_one,add --shape 64 --resume
    [[ $output == *"differ in their settings"* ]]
    refused "does not go with --checked" sweep --checked --estimate
}

@test "tune --checked crowns no configuration with such a fault" {
    tune=(tilebench tune --op offset_by_one --dtype f32 --shape 64 --cores 1 --policy balanced
        --tile 128 --buffers 2 --repetitions 2 --min-time 10us --json)
    run -0 "${tune[@]}"
    run -1 --separate-stderr "${tune[@]}" --checked
    [[ -z $output && $stderr == *"error[unaligned]"* ]]
}

@test "test and run take --checked" {
    tilebench new op other
    run -0 tilebench test --op offset_by_one other/cases.json
    run -1 tilebench test --op offset_by_one other/cases.json --checked
    [[ $output == *"$(site offset_by_one): error[unaligned]"* ]]
    head -c 64 /dev/zero >x.bin
    run -1 tilebench run --op times_zero --dtype f32 --shape 16 --in x.bin --checked
    [[ $output == *"$(site times_zero): error[uninitialised]"* ]]
}

@test "a crash is one wrong point, at its line" {
    run -1 sweep --op crashes --shape 200,64
    jq -se 'map(select(.record == "point") | [.shape, .status]) | sort ==
        [[[64], "ok"], [[200], "wrong"]]' run.jsonl
    run -1 check crashes
    [[ $output == *"shape of 101:"*"$(site crashes): error[crash]: "*"(SIGSEGV)"* ]]
}
