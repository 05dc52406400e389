package dev.tranche.format.xlsx;

import dev.tranche.format.Archive;
import dev.tranche.format.ReadRequest;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.xml.stream.XMLStreamException;

/**
 * What a workbook's sheets share.
 *
 * @param styles by the number that a cell refers to
 * @param countsFrom1904 whether dates are days since 1904, as in old workbooks from a Mac
 */
record Workbook(List<Sheet> sheets, List<NumberStyle> styles, SharedStrings strings, boolean countsFrom1904) {
    private static final int MOST_ITEMS = 100_000;

    record Sheet(String name, String part, boolean isVisible) {}

    private record Link(String kind, String part) {}

    static Workbook read(ReadRequest request) {
        try (var archive = new Archive(request)) {
            try {
                return read(request, archive);
            } catch (IOException | XMLStreamException | IllegalArgumentException e) {
                throw archive.damaged(e);
            }
        }
    }

    private static Workbook read(ReadRequest request, Archive archive) throws IOException, XMLStreamException {
        String main = partOf("officeDocument", links(archive, ""))
                .filter(part -> part.endsWith("workbook.xml"))
                .orElseThrow(() -> request.refusal(
                        "it is an Office file, but no .xlsx workbook. Save it as one, or as CSV (UTF-8)."));
        Map<String, Link> links = links(archive, main);
        var sheets = new ArrayList<Sheet>();
        boolean from1904 = false;
        var part = new Part(archive, main);
        for (String element = part.next(); element != null; element = part.next()) {
            if (element.equals("workbookPr")) {
                from1904 |= part.attribute("date1904").matches("1|true");
            }
            Link link = element.equals("sheet") ? links.get(part.attribute("id")) : null;
            if (link != null && link.kind().equals("worksheet")) {
                sheets.add(new Sheet(
                        part.attribute("name"),
                        link.part(),
                        part.attribute("state").matches("(visible)?")));
                refuseOver(sheets.size());
            }
        }
        Optional<String> styles = partOf("styles", links);
        Optional<String> strings =
                partOf("sharedStrings", links).filter(name -> archive.find(name).isPresent());
        return new Workbook(
                sheets,
                styles.isEmpty() ? List.of() : styles(new Part(archive, styles.get())),
                SharedStrings.store(request, strings.isEmpty() ? null : new Part(archive, strings.get())),
                from1904);
    }

    private static Optional<String> partOf(String kind, Map<String, Link> links) {
        return links.values().stream()
                .filter(link -> link.kind().equals(kind))
                .map(Link::part)
                .findFirst();
    }

    /** By their ids. A part's name only ever finds an entry of the archive. */
    private static Map<String, Link> links(Archive archive, String owner) throws IOException, XMLStreamException {
        int folderEnd = owner.lastIndexOf('/') + 1;
        var links = new HashMap<String, Link>();
        var part = new Part(archive, owner.substring(0, folderEnd) + "_rels/" + owner.substring(folderEnd) + ".rels");
        for (String element = part.next(); element != null; element = part.next()) {
            if (element.equals("Relationship") && !part.attribute("TargetMode").equals("External")) {
                String type = part.attribute("Type");
                URI target = URI.create("/" + owner)
                        .resolve(part.attribute("Target").replace(" ", "%20").replace('\\', '/'));
                links.put(
                        part.attribute("Id"),
                        new Link(
                                type.substring(type.lastIndexOf('/') + 1),
                                String.valueOf(target.getPath()).replaceFirst("^/", "")));
                refuseOver(links.size());
            }
        }
        return links;
    }

    private static List<NumberStyle> styles(Part part) throws IOException, XMLStreamException {
        var codes = new HashMap<String, NumberStyle>();
        var styles = new ArrayList<NumberStyle>();
        for (String list = part.next(); list != null; list = part.next()) {
            if (!list.equals("numFmts") && !list.equals("cellXfs")) {
                continue;
            }
            for (String element = part.nextWithin(list); element != null; element = part.nextWithin(list)) {
                if (element.equals("numFmt")) {
                    codes.put(part.attribute("numFmtId"), NumberStyle.of(part.attribute("formatCode")));
                } else if (element.equals("xf")) {
                    styles.add(codes.computeIfAbsent(part.attribute("numFmtId"), NumberStyle::builtIn));
                }
                refuseOver(Math.max(codes.size(), styles.size()));
            }
        }
        return styles;
    }

    private static void refuseOver(int count) throws IOException {
        if (count > MOST_ITEMS) {
            throw new IOException("it has over " + MOST_ITEMS + " sheets or styles");
        }
    }
}
