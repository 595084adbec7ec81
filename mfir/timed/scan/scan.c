#include "mfir/timed/scan/state.h"

lp_status lp_tables_open(lp_mfir_file *file, lp_tables **out, lp_error *err)
{
    lp_tables *tables = LP_NEW(lp_tables);
    tables->file = file;
    lp_status status = lp_mfir_code(file, &tables->code, err);
    if (status == LP_OK && lp_mfir_is_timed(file))
        status = lp_timed_open(file, &tables->timed, err);
    if (status == LP_OK)
        *out = tables;
    else
        lp_tables_close(tables);
    return status;
}

void lp_tables_close(lp_tables *tables)
{
    if (!tables) return;
    for (size_t i = 0; i < LP_TABLE_COUNT; i++) free(tables->statics[i].rows.items);
    lp_software_free(tables->software);
    lp_timed_close(tables->timed);
    free(tables);
}

bool lp_tables_has(const lp_tables *tables, lp_table_id table)
{
    return tables->timed || !lp_table_schemas[table].timed;
}

static uint64_t stored_rows(const lp_tables *tables, lp_stored_id table)
{
    return tables->timed ? lp_timed_columns(tables->timed, table)->row_count : 0;
}

uint64_t lp_tables_estimate_rows(const lp_tables *tables, lp_table_id table)
{
    enum { EVENTS_A_FLOW = 6, EDGES_A_FLOW = 12, QUEUES_A_FLOW = 2, UNKNOWN_FLOWS = 10000000 };
    enum { INSTRUCTIONS_A_BLOCK = 5, INSTRUCTIONS_A_FUNCTION = 50 };
    uint64_t flows = stored_rows(tables, LP_STORED_FLOWS);
    switch (table) {
    case LP_TABLE_flows: return tables->timed ? flows : UNKNOWN_FLOWS;
    case LP_TABLE_events: return flows * EVENTS_A_FLOW + stored_rows(tables, LP_STORED_EVENTS);
    case LP_TABLE_edges: return flows * EDGES_A_FLOW + stored_rows(tables, LP_STORED_EDGES);
    case LP_TABLE_tenancies:
        return flows * QUEUES_A_FLOW + stored_rows(tables, LP_STORED_TENANCIES);
    case LP_TABLE_squashes: return stored_rows(tables, LP_STORED_SQUASHES);
    case LP_TABLE_requests: return stored_rows(tables, LP_STORED_REQUESTS);
    case LP_TABLE_instructions: return tables->code->count;
    case LP_TABLE_blocks: return tables->code->count / INSTRUCTIONS_A_BLOCK + 1;
    default: return tables->code->count / INSTRUCTIONS_A_FUNCTION + 1;
    }
}

int lp_scan_key(const lp_tables *tables, lp_table_id table)
{
    static const int keys[LP_TABLE_COUNT] = {[LP_TABLE_flows] = LP_flows_id,
                                             [LP_TABLE_events] = LP_events_flow,
                                             [LP_TABLE_edges] = LP_edges_target,
                                             [LP_TABLE_tenancies] = LP_tenancies_flow,
                                             [LP_TABLE_squashes] = LP_squashes_flow,
                                             [LP_TABLE_requests] = LP_requests_flow,
                                             [LP_TABLE_instructions] = LP_instructions_pc,
                                             [LP_TABLE_functions] = LP_functions_pc,
                                             [LP_TABLE_loops] = LP_loops_id,
                                             [LP_TABLE_blocks] = LP_blocks_pc,
                                             [LP_TABLE_calls] = LP_calls_pc};
    return table == LP_TABLE_flows && !tables->timed ? -1 : keys[table];
}

lp_status lp_tables_report(const lp_tables *tables, lp_table_id table, const lp_cell *row,
                           lp_work_done *progress, lp_error *err)
{
    const int key = lp_scan_key(tables, table);
    /* The other tables are small, or come from a source of flows, which reports by itself. */
    if (!tables->timed || key < 0 || lp_table_schemas[table].columns[key].type != LP_CELL_FLOW)
        return lp_watch_report(lp_mfir_watch(tables->file), (lp_work_done){0}, err);
    progress->done = (uint64_t)LP_MAX((int64_t)progress->done, row[key].number);
    progress->total = stored_rows(tables, LP_STORED_FLOWS);
    return lp_watch_report(lp_mfir_watch(tables->file), *progress, err);
}

lp_status lp_scan_open(lp_tables *tables, lp_table_id table, const lp_scan_plan *plan,
                       lp_scan **out, lp_error *err)
{
    if (!lp_tables_has(tables, table))
        return lp_fail(err, LP_UNSUPPORTED,
                       "%s has no timed events, and so no table %s; make them with: longpole "
                       "record -o OUT.mfir %s",
                       lp_mfir_name(tables->file), lp_table_schemas[table].name,
                       lp_mfir_name(tables->file));
    lp_scan common = {.tables = tables,
                      .table = table,
                      .plan = plan ? *plan : (lp_scan_plan){.columns = UINT64_MAX}};
    common.plan.columns &= (UINT64_C(1) << lp_table_schemas[table].column_count) - 1;
    if (table == LP_TABLE_flows && !tables->timed) return lp_scan_functional(&common, out, err);
    switch (table) {
    case LP_TABLE_flows:
    case LP_TABLE_squashes:
    case LP_TABLE_requests: *out = lp_scan_stored(&common); return LP_OK;
    case LP_TABLE_events:
    case LP_TABLE_edges:
    case LP_TABLE_tenancies: *out = lp_scan_derived(&common); return LP_OK;
    default: return lp_scan_static(&common, out, err);
    }
}

lp_status lp_scan_next(lp_scan *scan, const lp_cell **row, lp_error *err)
{
    lp_status status = scan->ended ? LP_OK : scan->next(scan, err);
    *row = scan->ended || status != LP_OK ? NULL : scan->row;
    return status;
}

int64_t lp_scan_row_id(const lp_scan *scan)
{
    return scan->row_id;
}

void lp_scan_close(lp_scan *scan)
{
    if (scan && scan->release) scan->release(scan);
    free(scan);
}

lp_cell lp_pc_cell(const lp_code *code, int64_t instruction)
{
    if (!lp_present(instruction)) return lp_number_cell(LP_ABSENT);
    return lp_number_cell((int64_t)lp_code_at(code, (uint32_t)instruction)->pc);
}

lp_cell lp_function_cell(const lp_code *code, int64_t instruction)
{
    if (!lp_present(instruction)) return lp_text_cell(NULL);
    return lp_text_cell(lp_place_function(lp_code_place(code, (uint32_t)instruction)));
}

lp_cell lp_loop_cell(const lp_code *code, int64_t instruction)
{
    if (!lp_present(instruction)) return lp_number_cell(LP_ABSENT);
    const lp_place *place = lp_code_place(code, (uint32_t)instruction);
    return lp_number_cell(place->loop_count ? (int64_t)place->loops[0] : LP_ABSENT);
}
