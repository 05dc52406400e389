import java.util.Arrays;
import java.util.Properties;
import org.apache.spark.sql.SparkSession;

/** Spark's JDBC source on two cores. Arguments: URL TABLE csv|parquet FOLDER, then a condition for each partition. */
public class SparkExport {
    public static void main(String[] arguments) {
        var properties = new Properties();
        properties.setProperty("fetchsize", "10000");
        SparkSession spark = SparkSession.builder()
                .master("local[2]")
                .config("spark.ui.enabled", "false")
                .config("spark.driver.bindAddress", "127.0.0.1")
                .config("spark.driver.host", "127.0.0.1")
                .getOrCreate();
        String[] partitions = Arrays.copyOfRange(arguments, 4, arguments.length);
        spark.read()
                .jdbc(arguments[0], arguments[1], partitions, properties)
                .write()
                .format(arguments[2])
                .option("header", "true")
                .mode("overwrite")
                .save(arguments[3]);
        spark.stop();
    }
}
