package dev.tranche.engine;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.Source;
import dev.tranche.problem.RunStoppedException;
import dev.tranche.run.Program;
import dev.tranche.run.Run;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.camel.Exchange;
import org.apache.camel.LoggingLevel;
import org.apache.camel.component.exec.ExecBinding;
import org.apache.camel.component.exec.ExecCommand;
import org.apache.camel.component.exec.ExecCommandExecutor;
import org.apache.camel.component.exec.ExecEndpoint;
import org.apache.camel.component.exec.ExecResult;

/** Fits camel-exec to a run, for {@code routes/command.yaml}. Its own executor would hold all of the output in memory. */
final class CommandSteps implements ExecBinding, ExecCommandExecutor {
    private static final class OfRun extends ExecCommand {
        private static final long serialVersionUID = 1L;

        private final transient Run run;

        OfRun(Run run, Source.Command command) {
            super(
                    command.words().get(0),
                    command.words().subList(1, command.words().size()),
                    run.context().workspace().project().folder().toString(),
                    command.timeout().toMillis(),
                    Set.of(0),
                    null,
                    null,
                    false,
                    LoggingLevel.OFF);
            this.run = run;
        }

        /** The arguments may hold a secret. */
        @Override
        public String toString() {
            return getExecutable();
        }
    }

    @Override
    public ExecCommand readInput(Exchange exchange, ExecEndpoint endpoint) {
        Run run = requireNonNull(exchange.getMessage().getBody(Run.class));
        return new OfRun(run, (Source.Command) run.job().source());
    }

    @Override
    public ExecResult execute(ExecCommand command) {
        var words = new ArrayList<>(List.of(command.getExecutable()));
        words.addAll(command.getArgs());
        return new ExecResult(
                command,
                null,
                null,
                Program.run(
                        ((OfRun) command).run.context(),
                        words,
                        Path.of(command.getWorkingDir()),
                        Duration.ofMillis(command.getTimeout())));
    }

    @Override
    public void writeOutput(Exchange exchange, ExecResult result) {
        if (!result.getCommand().getExitValues().contains(result.getExitValue())) {
            throw new RunStoppedException(
                    result.getCommand().getExecutable() + " exited with " + result.getExitValue() + ".");
        }
    }
}
