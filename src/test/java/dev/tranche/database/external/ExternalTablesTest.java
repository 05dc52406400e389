package dev.tranche.database.external;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.config.DatePattern;
import dev.tranche.config.Output;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Oracle's part is tested on the text of access parameters, not against a database. */
class ExternalTablesTest {
    private static final List<Column> COLUMNS = List.of(
            new Column("ID", ColumnType.INT32),
            new Column("DAY", ColumnType.timestamp(0, false)),
            new Column("MEMO", ColumnType.TEXT));
    private static final String FITTING = """
            RECORDS DELIMITED BY NEWLINE SKIP 1 -- TERMINATED BY '|'
            BADFILE dir:'fields.bad'
            FIELDS TERMINATED BY 0X'2C' OPTIONALLY ENCLOSED BY '"' MISSING FIELD VALUES ARE NULL
            (id CHAR(20), "DAY" CHAR(30) DATE_FORMAT DATE MASK "rrrr/mm/dd hh24:mi:ss", memo CHAR(4000))""";

    private static List<String> oracle(String parameters) {
        return new OracleLoader(AccessParameters.parse(parameters)).misreadings(COLUMNS, Output.Csv.DEFAULT);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                FITTING,
                "FIELD NAMES ALL FILES FIELDS CSV WITH EMBEDDED (memo, day, id)",
                "PREPROCESSOR bin:'convert.sh' FIELDS TERMINATED BY '|'",
                "LOAD WHEN (id != 'ID') FIELDS CSV DATE_FORMAT DATE MASK 'auto'"
            })
    void oracleFits(String parameters) {
        assertThat(oracle(parameters)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '~',
            quoteCharacter = '`',
            value = {
                "0X'2C'~\";\"~delimiter",
                "SKIP 1~SKIP 0~header",
                "SKIP 1~SKIP 2~header",
                "NEWLINE~'\\r\\n'~line end",
                "OPTIONALLY ENCLOSED BY '\"'~LRTRIM~quote",
                "mm/dd~dd/mm~date mask of DAY",
                "` hh24:mi:ss`~``~date mask of DAY",
                "dd hh24~dd\\\"T\\\"hh24~date mask of DAY",
                "hh24~hh~date mask of DAY",
                "(id~(memo~field order"
            })
    void oracleDisagrees(String from, String to, String cause) {
        assertThat(oracle(FITTING.replace(from, to))).singleElement().asString().startsWith(cause);
    }

    private static List<String> fdw(Output.Csv csv, String... options) {
        var all = new HashMap<>(Map.of("format", "csv"));
        for (int i = 0; i < options.length; i += 2) {
            all.put(options[i], options[i + 1]);
        }
        return new FileFdw(all, "ISO, MDY")
                .misreadings(COLUMNS, csv).stream()
                        .map(found -> found.replaceFirst(":.*", ""))
                        .toList();
    }

    @Test
    void fileFdwIsRefusedOnlyWhereItIsCertainlyWrong() {
        Output.Csv csv = Output.Csv.DEFAULT;
        assertThat(fdw(csv, "filename", "/a.csv", "header", "match")).isEmpty();
        assertThat(fdw(csv, "program", "sed 1d /a.csv | tr , ';'", "delimiter", ";"))
                .isEmpty();
        assertThat(fdw(csv, "program", "cat /a.csv", "null", "NA", "quote", "'"))
                .containsExactly("null-text", "quote", "header");
        assertThat(fdw(csv, "filename", "/a.csv", "header", "on", "format", "text"))
                .containsExactly("format");
        var zipped = new Output.Csv(true, ',', false, "", null, DatePattern.parse("dd.MM.yyyy"), Output.Newlines.KEEP);
        assertThat(fdw(zipped, "program", "tail -qn +2 /*.gz")).containsExactly("header", "compression", "date mask");
    }
}
