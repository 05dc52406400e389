package dev.tranche.export;

import static java.util.Objects.requireNonNull;

import dev.tranche.plan.Coverage;
import dev.tranche.plan.WindowCalendar;
import dev.tranche.plan.WindowChoice;
import dev.tranche.publish.DestinationState;
import dev.tranche.publish.Layout;
import dev.tranche.publish.Manifest;
import dev.tranche.row.Period;
import dev.tranche.row.Periods;
import dev.tranche.row.Window;
import dev.tranche.run.JobContext;
import dev.tranche.source.Redefinition;
import dev.tranche.source.SourceWindows;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The windows that an export reads, and for each the folders that it goes to. */
public final class ExportWindows {
    private final JobContext context;
    private final SourceWindows source;
    private final SortedMap<Window, List<ExportFolder>> chosen = new TreeMap<>(Window.order());
    private final Map<ExportFolder, WindowChoice> choices = new HashMap<>();
    private final Periods periods;
    private final SortedSet<Window> frozen = new TreeSet<>(Window.order());

    ExportWindows(JobContext context, SourceWindows source, List<ExportFolder> folders) {
        this.context = context;
        this.source = source;
        List<WindowChoice.Scope> scopes = folders.stream()
                .map(ExportFolder::state)
                .map(state -> source.scopeFor(
                        state.manifest().coverage(),
                        named(state.manifest().windows().keySet())))
                .toList();
        periods = scopes.stream().map(WindowChoice.Scope::periods).reduce(Periods.NONE, Periods::plus);
        List<Window> inRange = source.windowsOf(periods);
        for (int i = 0; i < folders.size(); i++) {
            chooseFor(folders.get(i), scopes.get(i), inRange);
        }
        frozen.removeAll(chosen.keySet());
    }

    Optional<Period> span() {
        return source.range().map(asked -> periods.span().orElse(asked));
    }

    /** Whether the run has looked for the window's rows. */
    boolean covers(Window window) {
        return periods.holds(window);
    }

    WindowChoice choiceFor(ExportFolder folder) {
        return requireNonNull(choices.get(folder));
    }

    Coverage.Stamp stampFor(ExportFolder folder) {
        return source.stamp(requireNonNull(folder.state().manifest().source()).digest());
    }

    /** For a run that has succeeded. */
    Coverage recordedIn(Coverage before, ExportFolder folder) {
        return choiceFor(folder).recordedIn(before, stampFor(folder), converted(folder));
    }

    private static Set<Window> converted(ExportFolder folder) {
        return named(folder.state().manifest().converting().stream()
                .flatMap(files -> files.objects().keySet().stream())
                .toList());
    }

    SortedMap<Window, List<ExportFolder>> chosen() {
        return chosen;
    }

    /** Published windows in the range that are final in every folder. */
    SortedSet<Window> frozen() {
        return frozen;
    }

    private void chooseFor(ExportFolder folder, WindowChoice.Scope scope, List<Window> inRange) {
        DestinationState state = folder.state();

        Set<Window> held = named(state.manifest().windows().keySet());
        Set<Window> lost = held.stream()
                .filter(window -> context.freezes(window)
                        && !state.isIntact(window)
                        && (!state.hasRowsOf(window) || state.isPending(window)))
                .collect(Collectors.toSet());
        Set<Window> owed = named(state.manifest().pending());
        state.plan()
                .rebuilt()
                .ifPresent(old -> owed.addAll(successorsOf(old, state.manifest().layout())));
        WindowChoice choice = WindowChoice.of(
                inRange,
                source,
                new WindowChoice.Target(
                        held,
                        lost,
                        owed,
                        state.manifest().coverage(),
                        window -> state.entry(window).orElseThrow().rows()),
                scope);
        choices.put(folder, choice);
        Set<Window> converted = converted(folder);
        new Redefinition(
                        folder.output().output().toString(),
                        state.plan().redefined(),
                        state.plan().hasOtherRows())
                .refuseMixedHistory(
                        context,
                        source.source(),
                        state.manifest().coverage(),
                        scope,
                        Stream.concat(
                                        choice
                                                .windows(
                                                        WindowChoice.Action.LEAVE,
                                                        WindowChoice.Action.FREEZE,
                                                        WindowChoice.Action.KEEP,
                                                        WindowChoice.Action.EXTEND)
                                                .stream(),
                                        converted.stream())
                                .toList());
        choice.warningAboutKept()
                .ifPresent(warning -> context.warn(folder.output().output() + ": " + warning));
        for (Window window : choice.windows(WindowChoice.Action.FREEZE, WindowChoice.Action.KEEP)) {
            frozen.add(window);
            if (!state.isIntact(window)) {
                warn(folder, window, "is not as the manifest has it, and is left alone.");
            }
        }
        // A window to delete is read too. It comes out empty, and its file is retired like any that has shrunk.
        for (Window window :
                choice.windows(WindowChoice.Action.READ, WindowChoice.Action.EXTEND, WindowChoice.Action.DELETE)) {
            if (!converted.contains(window)) {
                chosen.computeIfAbsent(window, unused -> new ArrayList<>()).add(folder);
            }
            if (lost.contains(window)) {
                warn(folder, window, "is missing or unfinished, so it is read again.");
            }
        }
    }

    private void warn(ExportFolder folder, Window window, String what) {
        context.warn(folder.output().output() + ": the frozen window " + window.name() + " " + what);
    }

    private static Set<Window> named(Collection<String> names) {
        return names.stream().map(Window::named).collect(Collectors.toCollection(HashSet::new));
    }

    /** The windows that now hold the rows which a folder under rebuild had. */
    private Collection<Window> successorsOf(Manifest old, Layout layout) {
        Set<Window> windows = named(old.windows().keySet());
        windows.addAll(named(old.pending()));
        Optional<WindowCalendar> calendar = source.source().calendar();
        Layout.Windows before = old.layout().window();
        Layout.Windows now = layout.window();
        if (Objects.equals(before, now)) {
            return windows;
        }
        if (calendar.isEmpty() || before == null || now == null || !before.key().equals(now.key())) {
            return source.windowsOf(Periods.of(Period.CALENDAR));
        }
        Periods covering = Periods.of(Periods.ofWindows(windows).list().stream()
                .map(period -> calendar.get().covering(period, ZoneId.of(before.zone()))));
        return source.windowsOf(covering);
    }
}
