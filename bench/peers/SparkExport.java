import java.util.Arrays;
import java.util.Properties;
import org.apache.spark.sql.SparkSession;

/** Spark's JDBC source on two cores. Arguments: URL TABLE csv|parquet|iceberg FOLDER, then a condition for each partition. */
public class SparkExport {
    public static void main(String[] arguments) throws Exception {
        var properties = new Properties();
        properties.setProperty("fetchsize", "10000");
        SparkSession spark = SparkSession.builder()
                .master("local[2]")
                .config("spark.ui.enabled", "false")
                .config("spark.driver.bindAddress", "127.0.0.1")
                .config("spark.driver.host", "127.0.0.1")
                .getOrCreate();
        String[] partitions = Arrays.copyOfRange(arguments, 4, arguments.length);
        var rows = spark.read().jdbc(arguments[0], arguments[1], partitions, properties);
        if (arguments[2].equals("iceberg")) {
            spark.conf().set("spark.sql.catalog.peer", "org.apache.iceberg.spark.SparkCatalog");
            spark.conf().set("spark.sql.catalog.peer.type", "hadoop");
            spark.conf().set("spark.sql.catalog.peer.warehouse", arguments[3]);
            rows.writeTo("peer.t").tableProperty("write.parquet.compression-codec", "snappy").create();
        } else {
            rows.write().format(arguments[2]).option("header", "true").mode("overwrite").save(arguments[3]);
        }
        spark.stop();
    }
}
