/* ChampSim includes a file of this name in both CACHE and O3_CPU, for modules of the older kind,
 * which define members of those classes. */
void initialize_branch_predictor();
uint8_t predict_branch(uint64_t);
void last_branch_result(uint64_t, uint64_t, uint8_t, uint8_t);

void prefetcher_initialize();
uint32_t prefetcher_cache_operate(uint64_t, uint64_t, uint8_t, bool, uint8_t, uint32_t);
uint32_t prefetcher_cache_fill(uint64_t, uint32_t, uint32_t, uint8_t, uint64_t, uint32_t);
void prefetcher_cycle_operate();
void prefetcher_branch_operate(uint64_t, uint8_t, uint64_t);
void prefetcher_final_stats();

void initialize_replacement();
uint32_t find_victim(uint32_t, uint64_t, uint32_t, const champsim::cache_block *, uint64_t, uint64_t,
                     uint32_t);
void update_replacement_state(uint32_t, uint32_t, uint32_t, uint64_t, uint64_t, uint64_t, uint32_t,
                              uint8_t);
void replacement_final_stats();
