package dev.tranche.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScheduleTest {
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 0 2 * * ?      | 0 0 2 * * ?
            30 2 * * *       | 0 30 2 * * ?
            */15 * 1,15 * *  | 0 */15 * 1,15 * ?
            0 6 * * 1-5      | 0 0 6 ? * MON,TUE,WED,THU,FRI
            0 6 * * 0,7      | 0 0 6 ? * SUN
            0 6 * jan fri-sun | 0 0 6 ? JAN FRI,SAT,SUN
            0 6 * * */3      | 0 0 6 ? * SUN,WED,SAT
            """)
    void understandsUnixCron(String written, String quartz) {
        assertThat(Schedule.parse(written, BERLIN).cron()).isEqualTo(quartz);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 6 1 * 1         | Choose `0 0 6 1 * ?` or `0 0 6 ? * MON`
            0 2 * * ?         | `0 0 2 * * ?`
            0 0 25 * * ?      | not a Quartz cron expression
            0 0 0 30 2 ?      | never fires
            0 0 2 * * ?)&x=y  | not a cron expression
            @daily            | not a cron expression
            """)
    void refuses(String written, String words) {
        assertThatThrownBy(() -> Schedule.parse(written, BERLIN)).hasMessageContaining(words);
    }

    @Test
    void aTimeThatTheClocksSkipOrRepeatFallsDueOnce() {
        Schedule nightly = Schedule.parse("0 30 2 * * ?", BERLIN);
        assertThat(nightly.next(Instant.parse("2025-03-29T12:00:00Z"))).contains(Instant.parse("2025-03-30T01:30:00Z"));
        assertThat(nightly.next(Instant.parse("2025-10-25T12:00:00Z"))).contains(Instant.parse("2025-10-26T01:30:00Z"));
        assertThat(nightly.next(Instant.parse("2025-10-26T01:30:01Z"))).contains(Instant.parse("2025-10-27T01:30:00Z"));
    }
}
