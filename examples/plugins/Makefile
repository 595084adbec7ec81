# Builds the example plug-ins anywhere: they need only Longpole's headers.
#   make LONGPOLE_INCLUDE=/usr/local/include
#   make cbp2025.so CBP=path/to/cbp2025
LONGPOLE_INCLUDE ?= ../../include
CFLAGS ?= -O2 -Wall -Wextra
CXXFLAGS ?= -O2
CBP_SOURCES ?= $(CBP)/cond_branch_predictor_interface.cc $(wildcard $(CBP)/my_cond_branch_predictor.cc)

all: gshare.so stream.so srrip.so best_offset.so

%.so: %.c
	$(CC) $(CFLAGS) -shared -fPIC -I"$(LONGPOLE_INCLUDE)" -o $@ $<

# Hidden symbols keep the globals of each loaded copy to itself.
cbp2025.so: cbp2025_adapter.cc $(CBP_SOURCES)
	$(CXX) $(CXXFLAGS) -std=c++17 -shared -fPIC -fvisibility=hidden -I"$(LONGPOLE_INCLUDE)" \
		-I"$(CBP)" -o $@ $^

clean:
	rm -f *.so

.PHONY: all clean
