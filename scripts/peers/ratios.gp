# Draws peers.tsv (workload, ratio, 1 for a miss) as bars from a ratio of 1.
set datafile separator tab
stats 'peers.tsv' using 2 nooutput
set terminal svg size 860, 110 + 15 * STATS_records font 'sans,11' noenhanced background 'white'
set output 'peers.svg'
set title 'tilebench''s speed over that of its rival; orange misses its target'
set logscale x 2
set xrange [(STATS_min < 0.6 ? STATS_min / 1.2 : 0.5):(STATS_max > 1.5 ? STATS_max * 1.4 : 2)]
set yrange [STATS_records - 0.3:-0.7]
set ytics scale 0
set grid xtics
unset key
plot 'peers.tsv' using 2:0:(1):2:($0 - 0.35):($0 + 0.35):($3 > 0 ? 0xd55e00 : 0x0072b2):ytic(1) \
         with boxxyerror fillstyle solid noborder linecolor rgb variable, \
     '' using ($2 > 1 ? $2 : 1):0:(sprintf('%.2f', $2)) with labels left offset 0.5, 0 font ',9'
