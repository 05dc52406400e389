package dev.tranche.quality;

/** Escapes, as <code>&#92;u{hex}</code>, the characters that an error table's database cannot store. */
final class StoredText {
    private StoredText() {}

    static String escape(String text, boolean asciiOnly) {
        if (!asciiOnly && text.indexOf(0) < 0 && !text.contains("\\u{")) {
            return text;
        }
        var escaped = new StringBuilder();
        // Text that happens to look like an escape has its backslash escaped.
        text.replace("\\u{", "\\u{5c}u{").codePoints().forEach(character -> {
            if (character == 0 || (asciiOnly && character > 127)) {
                escaped.append("\\u{").append(Integer.toHexString(character)).append('}');
            } else {
                escaped.appendCodePoint(character);
            }
        });
        return escaped.toString();
    }
}
