import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.impl.DefaultCamelContext;

/** The least that any Camel application does: start two routes and send one message. */
public class BareCamel {
    public static void main(String[] arguments) throws Exception {
        try (var camel = new DefaultCamelContext()) {
            RouteBuilder.addRoutes(camel, routes -> {
                routes.from("direct:first").to("direct:second");
                routes.from("direct:second").setBody().constant("done");
            });
            camel.start();
            camel.createProducerTemplate().sendBody("direct:first", "");
        }
    }
}
