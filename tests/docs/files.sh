#!/bin/sh
# Makes, in the current folder, small stand-ins for the files that the docs take a reader to have.
#   files.sh SOURCE_FOLDER BUILD_FOLDER
set -eu
source=$1
ln -s "$2" build
cp -R "$source/examples" "$source/include" "$source/configs" .
mkdir m5out traces results

head -c 20000 "$source/docs/keys.md" | tee words.txt >data.tar
printf '[scenario bigger window]\ncore.rob = 768\n' >ideas.ini
printf '[sweep rob]\ncore.rob = 64, 128\n' | tee rob.ini >space.ini
printf '[core]\nbase = skylake\n' | tee gem5.ini >my-core.ini
printf '[campaign]\ncount = 5k\n[workload gzip]\nprogram = gzip -c data.tar\n' >suite.ini
echo 'SELECT count(*) FROM flows;' >study.sql
cp examples/cache_simulator/cache_simulator.cc sim.cc
sed -n '/^```ini/,/^```$/{/^```/!p}' "$source/docs/recipes.md" >recipes.ini
sed -n '/^#include <longpole.plugin.h>/,/^```/{/^```/!p}' "$source/docs/plugins.md" >buddy.c

echo 'struct Parser { static int parse() { return 0; } }; int main() { return Parser::parse(); }' |
    c++ -x c++ -o compiler -
printf '#!/bin/sh\nexec ./program 400000\n' >gem5.opt
chmod +x gem5.opt
cp build/examples/sort mcf
cp build/examples/sort program

longpole record --start-at partition -o run.mfir -- ./program
for copy in gzip.mfir before.mfir after.mfir; do cp run.mfir $copy; done
cp "$source/tests/tracer/samples/story-1.mtrace" run.mtrace
cp "$source/tests/tracer/samples/gem5.mtrace" m5out/system.cpu.mtrace
cp "$source/tests/tracer/samples/champsim.mtrace" .
longpole export --to champsim -o - run.mfir | xz -0 | tee traces/mcf.champsimtrace.xz >trace.champsim.xz
gzip <"$source/tests/mfir/import/samples/loop.gem5-exec" >m5out/trace.out.gz
printf '[root]\ntype=Root\n[system.cpu]\ntype=BaseO3CPU\nnumROBEntries=192\n' >m5out/config.ini
printf '%s\n' '---------- Begin Simulation Statistics ----------' 'simInsts 8000' \
    'system.cpu.numCycles 9000' | tee results/mcf.txt >m5out/stats.txt
echo '0 0' >mcf.simpoints
echo '1 0' >mcf.weights
printf 'T:1:900 :2:100\nT:1:100 :2:900\n' | gzip >simpoint.bb.gz
