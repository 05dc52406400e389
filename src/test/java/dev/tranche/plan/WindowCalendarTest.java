package dev.tranche.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.row.ColumnType;
import dev.tranche.row.Period;
import dev.tranche.row.Window;
import dev.tranche.row.WindowUnit;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WindowCalendarTest {
    private static final List<String> ZONES = List.of(
            "Europe/Berlin",
            "America/Sao_Paulo",
            "America/Havana",
            "America/St_Johns",
            "Australia/Lord_Howe",
            "Pacific/Apia",
            "Antarctica/Troll");

    @ParameterizedTest
    @CsvSource({
        "HOUR, 2025-01-31T13:59, 2025-01-31T13",
        "DAY, 0001-01-01T00:00, 0001-01-01",
        "WEEK, 2024-12-30T00:00, 2025-W01",
        "WEEK, 2021-01-03T23:00, 2020-W53",
        "MONTH, 2025-01-31T13:59, 2025-01",
        "YEAR, 9999-12-31T23:59, 9999"
    })
    void namesAWindowAndReadsTheNameBack(WindowUnit unit, LocalDateTime time, String name) {
        Window.Dated window = Window.Dated.containing(unit, time);
        assertThat(window.name()).isEqualTo(name);
        assertThat(Window.named(name)).isEqualTo(window);
    }

    @Test
    void boundsWidenToWholeWindows() {
        var months = new WindowCalendar(WindowUnit.MONTH, ZoneOffset.UTC, ColumnType.DATE);
        assertThat(months.widen(LocalDateTime.parse("2025-01-15T00:00"), LocalDateTime.parse("2025-03-01T00:01")))
                .isEqualTo(
                        new Period(LocalDateTime.parse("2025-01-01T00:00"), LocalDateTime.parse("2025-04-01T00:00")));
    }

    @Test
    void aFarRowCostsOneQuestion() {
        var keys = new TreeSet<>(
                List.of(LocalDateTime.parse("2025-01-01T10:00"), LocalDateTime.parse("9999-12-31T23:59")));
        var questions = new AtomicInteger();
        var hours = new WindowCalendar(WindowUnit.HOUR, ZoneOffset.UTC, ColumnType.timestamp(6, false));

        List<Window.Dated> windows = hours.occupied(Period.CALENDAR, Integer.MAX_VALUE, rest -> {
            questions.incrementAndGet();
            return Optional.ofNullable(keys.ceiling(rest.start()));
        });

        assertThat(windows).extracting(Window::name).containsExactly("2025-01-01T10", "9999-12-31T23");
        assertThat(questions).hasValue(2);
    }

    @Property(seed = "2", tries = 3000)
    void everyInstantNearAClockChangeLiesWithinItsWindowsBounds(
            @ForAll @IntRange(max = 6) int zoneIndex,
            @ForAll @IntRange(min = 1990, max = 2015) int year,
            @ForAll @IntRange(min = 1, max = 12) int month,
            @ForAll @IntRange(min = -180, max = 180) int minutes,
            @ForAll WindowUnit unit) {
        ZoneId zone = ZoneId.of(ZONES.get(zoneIndex));
        ZoneOffsetTransition change = zone.getRules()
                .nextTransition(LocalDate.of(year, month, 1).atStartOfDay(zone).toInstant());
        OffsetDateTime key = change.getInstant().plusSeconds(60L * minutes).atOffset(ZoneOffset.UTC);
        var calendar = new WindowCalendar(unit, zone, ColumnType.timestamp(6, true));

        Period period = calendar.windowOf(key).period();

        assertThat(key)
                .isAfterOrEqualTo((OffsetDateTime) calendar.bound(period.start()))
                .isBefore((OffsetDateTime) calendar.bound(period.end()));
    }
}
