package dev.tranche.config;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A user's spelling of dates or timestamps, in the letters of {@link DateTimeFormatter}. */
public record DatePattern(String text, DateTimeFormatter formatter) {
    private static final ZonedDateTime SAMPLE = ZonedDateTime.of(2024, 12, 30, 0, 0, 0, 0, ZoneOffset.UTC);

    private static final Pattern QUOTED_OR_YEAR = Pattern.compile("'[^']*'|y+|u+");
    private static final Pattern BARE_OFFSET = Pattern.compile("[+-]\\d\\d(?::?\\d\\d)?$");
    private static final Pattern ZONE = Pattern.compile(
            "(?:UTC|GMT)?[+-]\\d\\d?(?::?\\d\\d)?|\\b(?:\\w+(?:/[\\w-]+)+|(?i:Z|UTC?|GMT)|[A-Z]{2,4}[TK])\\b");

    static @Nullable DatePattern read(Setting section, String key) {
        return section.find(key)
                .map(pattern -> pattern.parsed(DatePattern::parse))
                .orElse(null);
    }

    /** Throws {@link IllegalArgumentException} unless the pattern names a day: {@code YYYY} and {@code DD} do not. */
    public static DatePattern parse(String text) {
        var wrong = new IllegalArgumentException("`" + text + "` does not spell a whole date. Use yyyy, MM and dd, and"
                + " for a time HH, mm, ss, SSSSSS and XXX, in just that case: dd.MM.yyyy HH:mm:ss.");
        try {
            DateTimeFormatter formatter = finished(
                    new DateTimeFormatterBuilder().parseCaseInsensitive().appendPattern(text));
            if (LocalDate.parse(formatter.format(SAMPLE), formatter).equals(SAMPLE.toLocalDate())) {
                return new DatePattern(text, formatter);
            }
        } catch (DateTimeException | IllegalArgumentException e) {
            wrong.initCause(e);
        }
        throw wrong;
    }

    private static DateTimeFormatter finished(DateTimeFormatterBuilder builder) {
        return builder.parseDefaulting(ChronoField.ERA, 1)
                .toFormatter(Locale.ENGLISH)
                .withResolverStyle(ResolverStyle.STRICT);
    }

    private Optional<MatchResult> shortYear() {
        return QUOTED_OR_YEAR
                .matcher(text)
                .results()
                .filter(found -> found.group().matches("yy|uu"))
                .findFirst();
    }

    public boolean hasShortYear() {
        return shortYear().isPresent();
    }

    /** The same, with years of two digits in the hundred years from this one on. */
    public DatePattern withCenturyFrom(int start) {
        return shortYear()
                .map(year -> new DatePattern(
                        text,
                        finished(new DateTimeFormatterBuilder()
                                .parseCaseInsensitive()
                                .appendPattern(text.substring(0, year.start()))
                                .appendValueReduced(ChronoField.YEAR_OF_ERA, 2, 2, start)
                                .appendPattern(text.substring(year.end())))))
                .orElse(this);
    }

    /** The zone that the pattern has as plain text, as in {@code HH:mm 'UTC'} or {@code HH:mm'Z'}. */
    public Optional<ZoneId> statedZone() {
        return QUOTED_OR_YEAR
                .matcher(text)
                .results()
                .filter(found -> found.group().startsWith("'"))
                .flatMap(quoted -> ZONE.matcher(quoted.group()).results())
                .map(MatchResult::group)
                .flatMap(name -> zone(name).stream())
                .findFirst()
                .or(() -> BARE_OFFSET.matcher(text).results().findFirst().flatMap(offset -> zone(offset.group())));
    }

    private static Optional<ZoneId> zone(String name) {
        try {
            return Optional.of(
                    name.matches("(?i)Z|UTC?|GMT")
                            ? ZoneOffset.UTC
                            : name.matches("[A-Z]+")
                                    ? DateTimeFormatter.ofPattern("z", Locale.ENGLISH)
                                            .parse(name, ZoneId::from)
                                    : ZoneId.of(name.replaceFirst("^(UTC|GMT)", "")));
        } catch (DateTimeException justAWord) {
            return Optional.empty();
        }
    }

    /** The most exact value that the text gives: an OffsetDateTime, a LocalDateTime or a LocalDate. */
    public Optional<Temporal> read(String written) {
        try {
            TemporalAccessor parsed = formatter.parse(written);
            LocalDate day = LocalDate.from(parsed);
            LocalTime time = parsed.query(TemporalQueries.localTime());
            if (time == null) {
                // `hh` with no `a` gives an hour that is no time of day.
                return parsed.isSupported(ChronoField.HOUR_OF_AMPM) ? Optional.empty() : Optional.of(day);
            }
            return Optional.of(
                    parsed.query(TemporalQueries.zone()) == null
                            ? day.atTime(time)
                            : ZonedDateTime.from(parsed).toOffsetDateTime());
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }
}
