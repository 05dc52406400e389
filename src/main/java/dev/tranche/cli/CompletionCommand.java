package dev.tranche.cli;

import java.util.Map;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
        description = "Print a script that completes commands and options in bash and zsh.",
        footer = {"%nExample, for ~/.bashrc or ~/.zshrc:", "  source <(tranche completion)"})
final class CompletionCommand extends TrancheCommand {
    @Override
    int execute() {
        String script = AutoComplete.bash("tranche", Main.withEveryCommand());
        if (json) {
            console().json(Map.of("script", script));
        } else {
            console().say(script);
        }
        return 0;
    }
}
