// Serves Weka 3.6's J48. __init__.py gives the protocol.

import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Scanner;
import weka.classifiers.trees.J48;
import weka.core.Attribute;
import weka.core.FastVector;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Version;

public class ServeJ48 {
  static final double SECONDS_A_TURN = 0.05;
  // The compiler gets this long, on the first rows of each table, before any timing.
  static final double SECONDS_TO_WARM = 0.5;
  static final int ROWS_TO_WARM = 300;

  static Instances training, test;
  static J48 model;

  static Attribute attribute(String name, int categories) {
    if (categories == 0) return new Attribute(name);
    FastVector values = new FastVector();
    for (int code = 0; code < categories; code++) values.addElement("c" + code);
    return new Attribute(name, values);
  }

  static String load(String[] request) throws Exception {
    int rows = Integer.parseInt(request[1]), trained = Integer.parseInt(request[2]);
    FastVector attributes = new FastVector();
    for (String count : (request[5] + "," + request[3]).split(",")) {
      attributes.addElement(attribute("x" + attributes.size(), Integer.parseInt(count)));
    }
    training = new Instances("table", attributes, trained);
    training.setClassIndex(attributes.size() - 1);
    test = new Instances(training, rows - trained);
    DoubleBuffer cells =
        ByteBuffer.wrap(Files.readAllBytes(Path.of(request[6])))
            .order(ByteOrder.LITTLE_ENDIAN)
            .asDoubleBuffer();
    for (int row = 0; row < rows; row++) {
      double[] values = new double[attributes.size()];
      cells.get(values);
      (row < trained ? training : test).add(new Instance(1, values));
    }
    fit(new Instances(training, 0, Math.min(trained, ROWS_TO_WARM)), SECONDS_TO_WARM);
    return "ready";
  }

  // This thread's time alone: the collector and the compiler are not charged.
  static double clock() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1e9;
  }

  static double fit(Instances data, double seconds) throws Exception {
    double least = Double.POSITIVE_INFINITY, end = clock() + seconds;
    do {
      model = new J48();
      double start = clock();
      model.buildClassifier(data);
      least = Math.min(least, clock() - start);
    } while (clock() < end);
    return least;
  }

  static String assess() throws Exception {
    double right = 0;
    for (int row = 0; row < test.numInstances(); row++) {
      Instance instance = test.instance(row);
      if (model.classifyInstance(instance) == instance.classValue()) right++;
    }
    return right / test.numInstances() + " " + model.measureNumLeaves();
  }

  public static void main(String[] arguments) throws Exception {
    System.out.println("Weka " + Version.VERSION + " on Java " + Runtime.version().feature());
    for (Scanner lines = new Scanner(System.in); lines.hasNextLine(); ) {
      String[] request = lines.nextLine().split(" ", 7);
      System.out.println(
          switch (request[0]) {
            case "load" -> load(request);
            case "fit" -> fit(training, SECONDS_A_TURN);
            default -> assess();
          });
    }
  }
}
