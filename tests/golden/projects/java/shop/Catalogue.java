package shop;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;

/** The items that are on sale. */
public class Catalogue {
    private final ReentrantLock lock = new ReentrantLock();
    private final Map<String, List<String>> shelves = new HashMap<>();
    private int changes;

    /** Reads one item from each line of a {@code file}. */
    public void load(Path file) throws IOException {
        System.out.println("loading");
        try (BufferedReader reader = Files.newBufferedReader(file)) {
            String line;
            while ((line = reader.readLine()) != null) {
                add(line.substring(0, 1), line); // by its first letter
            }
        }
        changes++;
    }

    public String title(Path file) {
        changes++;
        try (BufferedReader reader =
                Files.newBufferedReader(
                        file)) {
            return reader.readLine();
        } catch (IOException error) {
            throw new IllegalStateException(
                    "The first line could not be read, and so the catalogue has no title to show to anyone who asks",
                    error);
        }
    }

    public void add(String shelf, String item)
    {
        lock.lock();
        try
        {
            shelves.computeIfAbsent(shelf, key -> new ArrayList<>()).add(item);
        }
        finally
        {
            lock.unlock();
        }
    }

    public List<String> longNames(List<String> items) {
        List<String> names = items.stream()
                .filter(item -> item.length() > 8)
                .collect(Collectors.toList());
        changes = 0;
        Collections.sort(names, new Comparator<String>() {
            @Override
            public int compare(String first, String second) {
                return first.length() - second.length();
            }
        });
        return names;
    }

    public String banner() {
        return new StringBuilder()
                .append("Tea")
                .append(", coffee")
                .append(", cocoa")
                .append(" and milk")
                .insert(0, "On sale: ")
                .reverse()
                .reverse()
                .reverse()
                .reverse()
                .toString();
    }

    static class Restocker implements Runnable {
        private final Catalogue catalogue;

        Restocker(Catalogue catalogue) {
            this.catalogue = Objects.requireNonNull(catalogue);
        }

        @Override
        public void run() {
            catalogue.add("t", "tea");
        }
    }
}
