import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import javax.lang.model.element.*;
import javax.lang.model.type.TypeKind;
import javax.tools.ToolProvider;

/** Given a root and a class path, and paths on standard input, prints the fields of each `Call`. */
public class Calls extends TreePathScanner<Void, PrintWriter> {
    static Path root;
    static JavacTask task;

    public static void main(String[] arguments) throws IOException {
        root = Path.of(arguments[0]);
        var paths = new BufferedReader(new InputStreamReader(System.in)).lines().map(root::resolve).toList();
        var compiler = ToolProvider.getSystemJavaCompiler();
        var files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
        // Go on after errors, since a dependency may be missing.
        var options = List.of("-proc:none", "-XDshould-stop.ifError=FLOW", "-cp", arguments[1]);
        var sources = files.getJavaFileObjectsFromPaths(paths);
        task = (JavacTask) compiler.getTask(null, files, diagnostic -> {}, options, null, sources);
        var units = task.parse();
        task.analyze();
        try (var out = new PrintWriter(System.out, false, StandardCharsets.UTF_8)) {
            units.forEach(unit -> new Calls().scan(new TreePath(unit), out));
        }
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree call, PrintWriter out) {
        print(call, call.getMethodSelect(), out);
        return super.visitMethodInvocation(call, out);
    }

    @Override
    public Void visitNewClass(NewClassTree call, PrintWriter out) {
        print(call, call.getIdentifier(), out);
        return super.visitNewClass(call, out);
    }

    @Override
    public Void visitAnnotation(AnnotationTree call, PrintWriter out) {
        if (end(call) > end(call.getAnnotationType())) { // one with parentheses is a call
            print(call, call.getAnnotationType(), out);
        }
        return super.visitAnnotation(call, out);
    }

    long end(Tree tree) {
        var unit = getCurrentPath().getCompilationUnit();
        return Trees.instance(task).getSourcePositions().getEndPosition(unit, tree);
    }

    void print(Tree call, Tree callee, PrintWriter out) {
        if (end(callee) < 0) {
            return; // the compiler's own: an implicit super(), or the making of an enum's constant
        }
        var trees = Trees.instance(task);
        var unit = getCurrentPath().getCompilationUnit();
        long line = unit.getLineMap().getLineNumber(trees.getSourcePositions().getStartPosition(unit, call));
        Element element = trees.getElement(new TreePath(getCurrentPath(), callee));
        String name = name(element);
        String word = callee.toString().replaceAll("(?s)<.*>$|\\s", "").replaceAll("(?s).*[.>]", "");
        if (element != null && element.getKind() == ElementKind.CONSTRUCTOR) {
            word = element.getEnclosingElement().getSimpleName().toString();
        }
        boolean isCounted = !name.isEmpty()
                && (trees.getTree(outermost(element)) != null || !task.getElements().getModuleOf(element).isUnnamed());
        Path path = root.relativize(Path.of(unit.getSourceFile().toUri()));
        out.println(path + "\t" + line + "\t" + word + "\t" + name + "\t" + isCounted);
    }

    static Element outermost(Element element) {
        Element outer = element.getEnclosingElement();
        return outer instanceof PackageElement ? element : outermost(outer);
    }

    /** A constructor goes by its class. What a local or anonymous class declares has no name. */
    static String name(Element element) {
        if (element == null || element.asType().getKind() == TypeKind.ERROR) {
            return "";
        }
        if (element instanceof PackageElement named) {
            return named.getQualifiedName().toString();
        }
        Element outer = element.getEnclosingElement();
        String owner = outer instanceof TypeElement || outer instanceof PackageElement ? name(outer) : "";
        if (owner.isEmpty() || element.getKind() == ElementKind.CONSTRUCTOR) {
            return owner;
        }
        return element.getSimpleName().isEmpty() ? "" : owner + "." + element.getSimpleName();
    }
}
