/* .tables and .schema, which describe the recording's tables. */
#include "engine/sql/answers.h"
#include <string.h>
#include <strings.h>

static void list_tables(const lp_database *database, const lp_call *call)
{
    static const lp_table_column columns[] = {{"table", "table", LP_SHOW_TEXT, 0},
                                              {"help", "holds", LP_SHOW_PROSE, 0}};
    lp_table *table = LP_TABLE_OF(columns);
    for (lp_table_id id = 0; id < LP_TABLE_COUNT; id++) {
        lp_cell_text(table, lp_table_schemas[id].name);
        lp_cell_text(table, lp_tables_has(database->tables, id)
                                ? lp_table_schemas[id].help
                                : "nothing: it needs a cycle-level recording");
    }
    lp_call_write_table(call, table);
}

static void list_columns(const lp_table_schema *schema, const lp_call *call)
{
    static const lp_table_column columns[] = {{"column", "column", LP_SHOW_TEXT, 0},
                                              {"type", "type", LP_SHOW_TEXT, 0},
                                              {"help", "meaning", LP_SHOW_PROSE, 0}};
    static const char *const types[] = {[LP_CELL_NUMBER] = "number",
                                        [LP_CELL_ADDRESS] = "address",
                                        [LP_CELL_FLOW] = "flow",
                                        [LP_CELL_CYCLE] = "cycle",
                                        [LP_CELL_TEXT] = "text"};
    lp_table *table = LP_TABLE_OF(columns);
    for (size_t i = 0; i < schema->column_count; i++) {
        lp_cell_text(table, schema->columns[i].name);
        lp_cell_text(table, types[schema->columns[i].type]);
        lp_cell_text(table, schema->columns[i].help);
    }
    lp_call_write_table(call, table);
}

static lp_status describe(const char *name, const lp_call *call, lp_error *err)
{
    for (size_t i = 0; i < LP_TABLE_COUNT; i++) {
        if (strcasecmp(lp_table_schemas[i].name, name) != 0) continue;
        list_columns(&lp_table_schemas[i], call);
        return LP_OK;
    }
    return lp_fail(err, LP_BAD_INPUT, "the recording has no table '%s'; .tables lists them", name);
}

lp_status lp_sql_dot_command(const lp_database *database, const char *line, const lp_call *call,
                             lp_error *err)
{
    static const char blanks[] = " \t\r\n;";
    char *words = lp_strdup(line), *rest = NULL;
    const char *command = strtok_r(words, blanks, &rest), *name = strtok_r(NULL, blanks, &rest);
    bool is_schema = strcmp(command, ".schema") == 0;
    lp_status status = LP_OK;
    if (is_schema && name)
        status = describe(name, call, err);
    else if (is_schema || strcmp(command, ".tables") == 0)
        list_tables(database, call);
    else
        status =
            lp_fail(err, LP_BAD_INPUT, "there is no %s; try .tables or .schema TABLE", command);
    free(words);
    return status;
}
