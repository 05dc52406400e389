package dev.tranche.database.external;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The text of an ORACLE_LOADER table's access parameters, or a part of it, as words, strings and brackets. */
record AccessParameters(List<Token> tokens) {
    private static final Pattern TOKEN = Pattern.compile(
            "--[^\\n]*|(?i:0?x)['\"]((?:\\p{XDigit}{2})++)['\"]|'((?:[^']++|'')*+)'|\"((?:[^\"\\\\]++|\\\\\"(?=\\w|[^\"\\n]*\\\\\")|\\\\)*+)\"|[\\w$#]+|\\S");

    /** @param inner what stands in the brackets, if the text is {@code (} */
    record Token(String text, boolean quoted, List<Token> inner) {
        boolean is(String word) {
            return !quoted && text.equalsIgnoreCase(word);
        }
    }

    static AccessParameters parse(String text) {
        return new AccessParameters(untilClosed(TOKEN.matcher(text)));
    }

    private static List<Token> untilClosed(Matcher next) {
        var tokens = new ArrayList<Token>();
        while (next.find() && !next.group().equals(")")) {
            String text = next.group();
            if (next.group(1) != null) {
                tokens.add(string(new String(HexFormat.of().parseHex(next.group(1)), UTF_8)));
            } else if (next.group(2) != null) {
                tokens.add(string(next.group(2).replace("''", "'")));
            } else if (next.group(3) != null) {
                tokens.add(string(next.group(3).replace("\\\"", "\"")));
            } else if (!text.startsWith("--")) {
                tokens.add(new Token(text, false, text.equals("(") ? untilClosed(next) : List.of()));
            }
        }
        return tokens;
    }

    private static Token string(String text) {
        return new Token(text.replace("\\t", "\t").replace("\\n", "\n").replace("\\r", "\r"), true, List.of());
    }

    /** What follows these words, where they first stand outside brackets. */
    Optional<AccessParameters> after(String phrase) {
        String[] words = phrase.split(" ", -1);
        return IntStream.rangeClosed(0, tokens.size() - words.length)
                .filter(start -> IntStream.range(0, words.length)
                        .allMatch(i -> tokens.get(start + i).is(words[i])))
                .mapToObj(start -> new AccessParameters(tokens.subList(start + words.length, tokens.size())))
                .findFirst();
    }

    boolean has(String phrase) {
        return after(phrase).isPresent();
    }

    /** The string or number that follows these words. */
    Optional<String> value(String phrase) {
        return after(phrase)
                .flatMap(rest ->
                        rest.tokens.stream().filter(token -> !token.is("=")).findFirst())
                .filter(token -> token.quoted() || token.text().matches("\\d{1,6}"))
                .map(Token::text);
    }

    Optional<String> firstString() {
        return tokens.stream().filter(Token::quoted).map(Token::text).findFirst();
    }

    /** The entries of the field list, each starting with its name. Empty if there is no list. */
    List<AccessParameters> fields() {
        List<Token> clause = after("FIELDS").map(AccessParameters::tokens).orElse(List.of());
        for (int at = 0; at < clause.size() && !clause.get(at).is("TRANSFORMS"); at++) {
            if (clause.get(at).is("(")) {
                return splitAtCommas(clause.get(at).inner());
            }
        }
        return List.of();
    }

    private static List<AccessParameters> splitAtCommas(List<Token> list) {
        var entries = new ArrayList<AccessParameters>();
        for (int start = 0, at = 0; at <= list.size(); at++) {
            if (at == list.size() || list.get(at).is(",")) {
                if (at > start) {
                    entries.add(new AccessParameters(list.subList(start, at)));
                }
                start = at + 1;
            }
        }
        return entries;
    }

    String name() {
        return tokens.get(0).text();
    }

    AccessParameters withoutName() {
        return new AccessParameters(tokens.subList(1, tokens.size()));
    }
}
