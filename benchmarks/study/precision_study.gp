# Usage: gnuplot -c precision_study.gp study.csv study.svg
set datafile separator ","
set terminal svg size 900,380 font "sans,13" background "white"
set output ARG2
set multiplot layout 1,2
set logscale x
set format x "1e%T"
set xlabel "unknowns"
set grid
rows(outer, inner) = sprintf("< grep ',%s,%s,[a-z]' '%s'", outer, inner, ARG1)
outers = "quad double float"
inners = "double float half bfloat16 fixed16"

set title "L2 error: the outer precision decides"
set logscale y
set format y "1e%T"
set key bottom left
plot for [o = 1:3] for [i = 1:5] rows(word(outers, o), word(inners, i)) using 2:6 with linespoints \
     linecolor o pointtype 2 * o + 2 title i == 1 ? "outer " . word(outers, o) : ""

set title "Iterations under an outer loop in double"
unset logscale y
set format y "%g"
set yrange [0:]
set key top left
plot for [i = 1:5] rows("double", word(inners, i)) using 2:7 with linespoints title "inner " . word(inners, i)
unset multiplot
