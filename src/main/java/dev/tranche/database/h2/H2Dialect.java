package dev.tranche.database.h2;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.database.Dialect;
import dev.tranche.database.JdbcType;
import dev.tranche.database.Session;
import dev.tranche.row.ColumnType;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

public final class H2Dialect implements Dialect {
    private static final Pattern RELATIVE_FILE = Pattern.compile("^jdbc:h2:(?:file:)?(\\.\\.?/)");

    @Override
    public Connection connect(Driver driver, ConnectionConfig config, Properties properties, Path projectFolder)
            throws SQLException {
        String inProject = "jdbc:h2:file:" + Matcher.quoteReplacement(projectFolder.toString()) + "/$1";
        return driver.connect(RELATIVE_FILE.matcher(config.url()).replaceFirst(inProject), properties);
    }

    @Override
    public ColumnType typeOf(JdbcType type) {
        return switch (type.name()) {
            case "DECFLOAT" -> ColumnType.ANY_DECIMAL;
            case "UUID" -> ColumnType.OTHER;
            case "TINYINT" -> ColumnType.integer(8);
            case "REAL" -> ColumnType.FLOAT;
            default -> type.standardMapping();
        };
    }

    @Override
    public String typeName(ColumnType type) {
        return type.equals(ColumnType.TEXT) ? "CHARACTER VARYING" : Dialect.super.typeName(type);
    }

    @Override
    public void beginReading(Session session, ZoneId zone) throws SQLException {
        session.update("SET TIME ZONE '" + (zone.equals(ZoneOffset.UTC) ? "UTC" : zone.getId()) + "'");
        // Otherwise H2 builds the whole result before it gives the first row.
        session.update("SET LAZY_QUERY_EXECUTION TRUE");
        Dialect.super.beginReading(session, zone);
    }
}
