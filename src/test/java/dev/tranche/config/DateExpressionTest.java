package dev.tranche.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DateExpressionTest {
    /** A Sunday, two hours after the clocks went forward. */
    private static final ZonedDateTime NOW = ZonedDateTime.parse("2025-03-30T05:00+02:00[Europe/Berlin]");

    private static Optional<Moment> evaluate(String text) {
        return DateExpression.parse(text, Set.of("cutoff")).evaluate(new DateExpression.Scope() {
            @Override
            public ZonedDateTime now() {
                return NOW;
            }

            @Override
            public Optional<Moment> lastSuccess() {
                return Optional.empty();
            }

            @Override
            public Optional<Moment> parameter(String name) {
                return Optional.of(Moment.of(LocalDate.of(2024, 1, 31), NOW.getZone()));
            }
        });
    }

    @ParameterizedTest
    @CsvSource({
        "today - 45 days, 2025-02-13",
        "TODAY-45days, 2025-02-13",
        "start-of-month - 1 month + 14 days, 2025-02-15",
        "start-of-week, 2025-03-24",
        "start-of-quarter + 1 week, 2025-01-08",
        "start-of-year-1 year, 2024-01-01",
        "cutoff + 1 month, 2024-02-29",
        "now - 3 hours, 2025-03-30T01:00:00",
        "now - 1 day, 2025-03-29T05:00:00",
        "2025-01-31 13:05, 2025-01-31T13:05:00",
        "2025-01-31T23:30:00Z, 2025-02-01T00:30:00",
        "2025-01-31T12:00-05:00 + 1 hour, 2025-01-31T19:00:00"
    })
    void evaluates(String text, String expected) {
        assertThat(evaluate(text).orElseThrow()).hasToString(expected);
    }

    @Test
    void theFirstLastSuccessIsNoBound() {
        assertThat(evaluate("last-success - 2 days")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "2025-02-30, not on the calendar",
        "31/01/2025, is not a date",
        "tody, Did you mean `today`?",
        "cutof - 1 day, Did you mean `cutoff`?",
        "today - 45, A step looks like",
        "today - 3 minutes, the units are",
        "today + 999999 years, outside the years 1 to 9999"
    })
    void saysWhatIsWrong(String text, String words) {
        assertThatThrownBy(() -> evaluate(text)).hasMessageContaining(words);
    }
}
