package dev.tranche.format.xlsx;

import com.ctc.wstx.api.WstxInputProperties;
import dev.tranche.format.Archive;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/** One XML file within a workbook, read as a stream of elements. */
final class Part {
    /** Excel allows 32,767 characters in a cell. */
    private static final int MOST_TEXT = 1 << 20;

    private static final Pattern ESCAPE = Pattern.compile("_x(\\p{XDigit}{4})_");

    /** Woodstox's, the only one on the class path. */
    private static final XMLInputFactory XML = XMLInputFactory.newFactory();

    static {
        XML.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        XML.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
        // Otherwise a fault in a text is thrown later, and unchecked.
        XML.setProperty("com.ctc.wstx.lazyParsing", false);
        XML.setProperty(WstxInputProperties.P_MAX_TEXT_LENGTH, MOST_TEXT);
        XML.setProperty(WstxInputProperties.P_MAX_ELEMENT_DEPTH, 100);
    }

    private final InputStream in;
    private final XMLStreamReader xml;

    /** It is closed with its archive. */
    Part(Archive archive, String name) throws IOException, XMLStreamException {
        in = archive.open(archive.find(name).orElseThrow(() -> new IOException(name + " is missing")));
        xml = XML.createXMLStreamReader(in);
    }

    /** The name of the next element, at any depth. Null at the end, where the part has passed its checksum. */
    @Nullable
    String next() throws IOException, XMLStreamException {
        while (xml.hasNext()) {
            if (xml.next() == XMLStreamConstants.START_ELEMENT) {
                return xml.getLocalName();
            }
        }
        if (in.read() >= 0) {
            throw new IOException("a part goes on after its end");
        }
        return null;
    }

    /** The same, but null once an element of this name ends. */
    @Nullable
    String nextWithin(String parent) throws XMLStreamException {
        while (true) {
            int event = xml.next();
            if (event == XMLStreamConstants.START_ELEMENT) {
                return xml.getLocalName();
            }
            if (event == XMLStreamConstants.END_ELEMENT && xml.getLocalName().equals(parent)) {
                return null;
            }
        }
    }

    /** In any namespace; empty if the element lacks it. */
    String attribute(String name) {
        for (int i = 0; i < xml.getAttributeCount(); i++) {
            if (xml.getAttributeLocalName(i).equals(name)) {
                return xml.getAttributeValue(i);
            }
        }
        return "";
    }

    String text() throws XMLStreamException {
        return xml.getElementText();
    }

    /** The text of a string's runs, without its phonetic guide. */
    String richText(String parent) throws XMLStreamException {
        String text = null;
        for (String element = nextWithin(parent); element != null; element = nextWithin(parent)) {
            if (element.equals("t")) {
                text = text == null ? text() : text + text();
                if (text.length() > MOST_TEXT) {
                    throw new XMLStreamException("a cell has over " + MOST_TEXT + " characters");
                }
            } else if (element.equals("rPh")) {
                skip(element);
            }
        }
        return unescaped(Objects.requireNonNullElse(text, ""));
    }

    private void skip(String element) throws XMLStreamException {
        String child;
        do {
            child = nextWithin(element);
        } while (child != null);
    }

    /** Excel writes what XML cannot hold, such as a carriage return, as {@code _x000D_}. */
    static String unescaped(String text) {
        return text.contains("_x")
                ? ESCAPE.matcher(text)
                        .replaceAll(found ->
                                Matcher.quoteReplacement(String.valueOf((char) Integer.parseInt(found.group(1), 16))))
                : text;
    }
}
