package dev.tranche.config;

import dev.tranche.problem.ConfigException;
import dev.tranche.problem.Suggestions;
import dev.tranche.row.Period;
import dev.tranche.row.WindowUnit;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.IsoFields;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An anchor and any number of steps: {@code start-of-month - 1 month + 14 days}. */
public record DateExpression(String text, Anchor anchor, List<Step> steps) {
    static final List<String> KEYWORDS = List.of(
            "now", "today", "start-of-week", "start-of-month", "start-of-quarter", "start-of-year", "last-success");

    private static final Pattern LITERAL = Pattern.compile(
            "(\\d{4}-\\d\\d-\\d\\d)(?:[T ](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?)(Z|[+-]\\d\\d:\\d\\d)?)?");
    private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*+(?:-[A-Za-z]++)*+");
    private static final Pattern STEP = Pattern.compile("(?i)\\s*([+-])\\s*(\\d{1,6})\\s*(hour|day|week|month|year)s?");

    public sealed interface Anchor {}

    public record Literal(Temporal value) implements Anchor {}

    public record Keyword(String word) implements Anchor {}

    public record Reference(String parameter) implements Anchor {}

    public record Step(int amount, WindowUnit unit) {}

    /** What an expression is evaluated against. A value is absent where it hangs on a success that has not happened. */
    public interface Scope {
        ZonedDateTime now();

        Optional<Moment> lastSuccess();

        Optional<Moment> parameter(String name);
    }

    /** Throws {@link IllegalArgumentException} with what is wrong. */
    public static DateExpression parse(String written, Set<String> parameters) {
        String text = written.strip();
        Matcher literal = LITERAL.matcher(text);
        Matcher name = NAME.matcher(text);
        Anchor anchor;
        int at;
        if (literal.lookingAt()) {
            anchor = literal(literal);
            at = literal.end();
        } else if (name.lookingAt()) {
            anchor = named(name.group(), parameters);
            at = name.end();
        } else {
            throw new IllegalArgumentException(
                    "`" + text
                            + "` is not a date. Write it as 2025-01-31, 2025-01-31T13:00 or an expression such as `today - 45 days`.");
        }
        var steps = new ArrayList<Step>();
        for (Matcher step = STEP.matcher(text); at < text.length(); at = step.end()) {
            if (!step.region(at, text.length()).lookingAt()) {
                throw new IllegalArgumentException(
                        "cannot read `" + text.substring(at).strip() + "` in `" + text
                                + "`. A step looks like `- 45 days`; the units are hours, days, weeks, months and years.");
            }
            steps.add(new Step(
                    Integer.parseInt(step.group(1) + step.group(2)),
                    WindowUnit.valueOf(step.group(3).toUpperCase(Locale.ROOT))));
        }
        return new DateExpression(text, anchor, steps);
    }

    private static Anchor literal(Matcher parts) {
        try {
            LocalDate day = LocalDate.parse(parts.group(1));
            if (parts.group(2) == null) {
                return new Literal(day);
            }
            LocalDateTime time = day.atTime(LocalTime.parse(parts.group(2)));
            return new Literal(parts.group(3) == null ? time : time.atOffset(ZoneOffset.of(parts.group(3))));
        } catch (DateTimeException e) {
            throw new IllegalArgumentException("`" + parts.group() + "` is not on the calendar.", e);
        }
    }

    private static Anchor named(String name, Set<String> parameters) {
        if (KEYWORDS.contains(name.toLowerCase(Locale.ROOT))) {
            return new Keyword(name.toLowerCase(Locale.ROOT));
        }
        if (parameters.contains(name)) {
            return new Reference(name);
        }
        List<String> known =
                Stream.concat(KEYWORDS.stream(), parameters.stream()).toList();
        throw new IllegalArgumentException("`" + name + "` is neither a date, a parameter nor one of: "
                + String.join(", ", KEYWORDS) + "." + Suggestions.didYouMean(name, known));
    }

    public Optional<Moment> evaluate(Scope scope) {
        return start(scope).map(start -> {
            Moment moment = start;
            for (Step step : steps) {
                moment = onCalendar(moment).plus(step.amount(), step.unit());
            }
            return onCalendar(moment);
        });
    }

    private Moment onCalendar(Moment moment) {
        if (moment.wallTime().isBefore(Period.CALENDAR.start())
                || moment.wallTime().isAfter(Period.CALENDAR.end())) {
            throw new ConfigException("`" + text + "` is outside the years 1 to 9999.");
        }
        return moment;
    }

    private Optional<Moment> start(Scope scope) {
        ZonedDateTime now = scope.now();
        if (anchor instanceof Literal literal) {
            return Optional.of(Moment.from(literal.value(), now.getZone()));
        }
        if (anchor instanceof Reference reference) {
            return scope.parameter(reference.parameter());
        }
        LocalDate today = now.toLocalDate();
        Function<LocalDate, Optional<Moment>> date = day -> Optional.of(Moment.of(day, now.getZone()));
        return switch (((Keyword) anchor).word()) {
            case "now" -> Optional.of(new Moment(now, false));
            case "today" -> date.apply(today);
            case "start-of-week" -> date.apply(today.with(DayOfWeek.MONDAY));
            case "start-of-month" -> date.apply(today.withDayOfMonth(1));
            case "start-of-quarter" -> date.apply(today.with(IsoFields.DAY_OF_QUARTER, 1));
            case "start-of-year" -> date.apply(today.withDayOfYear(1));
            default -> scope.lastSuccess();
        };
    }

    @Override
    public String toString() {
        return text;
    }
}
