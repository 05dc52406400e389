package dev.tranche.format.parquet;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/** An independent reader and writer of Parquet. */
final class DuckDb {
    private static final Connection CONNECTION = connect();

    private DuckDb() {}

    private static Connection connect() {
        var settings = new Properties();
        settings.setProperty("autoinstall_known_extensions", "false");
        settings.setProperty("autoload_known_extensions", "false");
        try {
            return DriverManager.getConnection("jdbc:duckdb:", settings);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Every value of the result as text, row after row. {@code FILE} stands for the file. */
    static List<String> query(Path file, String sql) {
        var values = new ArrayList<String>();
        try (var statement = CONNECTION.createStatement();
                var rows = statement.executeQuery(sql.replace("FILE", "'" + file + "'"))) {
            int width = rows.getMetaData().getColumnCount();
            while (rows.next()) {
                for (int i = 1; i <= width; i++) {
                    values.add(rows.getString(i));
                }
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        return values;
    }

    static Path write(Path file, String query, String options) throws SQLException {
        try (var statement = CONNECTION.createStatement()) {
            statement.execute("copy (" + query + ") to '" + file + "' (format parquet" + options + ")");
        }
        return file;
    }
}
