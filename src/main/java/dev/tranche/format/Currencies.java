package dev.tranche.format;

import java.util.Currency;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The currency beside one column's amounts. It can be dropped only if it is the same for all of them. */
final class Currencies {
    private static final String SIGN = "[A-Z]{0,2}\\p{Sc}|[A-Z]{3}";
    private static final Pattern AMOUNT = Pattern.compile("(?<lead>[-+(\u2212]?)\\h?(?<before>" + SIGN
            + ")?\\h*+(?<number>[-+(\u2212]?[.,]?\\d[^\\p{Sc}A-Z]*?)\\h*+(?<after>" + SIGN + ")?(?<tail>[-)]?)");

    /** The cent is a hundredth of the unit that the column is likely to be in. */
    private static final String CENT = "\u00A2";

    private static final Set<String> CODES = Currency.getAvailableCurrencies().stream()
            .map(Currency::getCurrencyCode)
            .collect(Collectors.toSet());

    private record Amount(String currency, String number) {}

    private final OtherValues others;
    private @Nullable Set<String> inColumn;

    Currencies(OtherValues others) {
        this.others = others;
    }

    private static Optional<Amount> split(String text) {
        Matcher parts = AMOUNT.matcher(text);
        if (!parts.matches() || (parts.group("before") == null) == (parts.group("after") == null)) {
            return Optional.empty();
        }
        String currency = parts.group(parts.group("before") == null ? "after" : "before");
        return currency.equals(CENT)
                        || (Character.isLetter(currency.charAt(currency.length() - 1)) && !CODES.contains(currency))
                ? Optional.empty()
                : Optional.of(new Amount(currency, parts.group("lead") + parts.group("number") + parts.group("tail")));
    }

    /** The text as it is, if it is no amount. */
    static String without(String text) {
        return split(text).map(Amount::number).orElse(text);
    }

    /** Zero for values that have no column round them. */
    int countInColumn() {
        if (inColumn == null) {
            var found = new HashSet<String>();
            others.all(value -> {
                split(value).map(Amount::currency).ifPresent(found::add);
                return found.size() < 2;
            });
            inColumn = found;
        }
        return inColumn.size();
    }
}
