package dev.tranche.problem;

/** The command or the configuration is wrong; trying again will not help. */
public final class ConfigException extends TrancheException {
    private static final long serialVersionUID = 1L;

    public ConfigException(String message) {
        super(message, null);
    }

    public ConfigException(String message, Throwable cause) {
        super(message, cause);
    }

    @Override
    public int exitCode() {
        return 2;
    }
}
