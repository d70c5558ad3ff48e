# The benchmark's table, from the lines of sites.tsv (the input) and of runs.tsv ($runs). A tool's
# count for one seed is that of the sites found over all the samples of a set.

def row: split("\t") | {linker: .[0], set: (.[1] | split("/")[0]), tool: .[2], seed: .[3], value: .[4]};
def mean: add / length;
def tenths: . * 10 | round | "\(. / 10 | floor).\(. % 10)";
def in_order(f): reduce (.[] | f) as $x ([]; if index([$x]) then . else . + [$x] end);
def line: "| " + join(" | ") + " |";

[inputs | row] as $sites
| [$runs | split("\n")[] | select(. != "") | row] as $runs
| ($runs | in_order(.tool)) as $tools
| (["Linker", "Samples"] + $tools + ["elf / best peer", "Links a second"] | line, (map("-") | line)),
  ( ($runs | map(.set) | unique | reverse[]) as $set
  | ($runs | in_order(.linker)[]) as $linker
  | def of($tool): map(select(.linker == $linker and .set == $set and .tool == $tool));
    def counts($tool):
      [($runs | of($tool) | in_order(.seed)[]) as $seed
       | $sites | of($tool) | map(select(.seed == $seed).value) | unique | length];
    ([("afl", "zzuf") | counts(.) | select(length > 0) | mean] | max // 0) as $peer
  | [$linker, $set]
    + [$tools[] | counts(.) | "\(mean | tenths) (\(min)-\(max))"]
    + [if $peer > 0 and (counts("elf") | length) > 0 then (counts("elf") | mean) / $peer | tenths + "x" else "-" end]
    + [[$tools[] as $tool | $runs | of($tool) | map(.value | tonumber) | mean / $seconds | round | tostring] | join(" / ")]
  | line )
