import java.io.IOException;
import java.io.PrintWriter;

/** The workloads of yardstick.h for HotSpot's collectors: same graphs, same checksums.
 *  Run with -XX:-DoEscapeAnalysis, so that every object is really allocated. */
public final class Workloads {
    static class Node { Node left, right; }
    static final class WideNode extends Node { long word; }
    static final class Box { long value; }
    static final class Pair { Box head; Pair tail; }
    static final class Entry { long[] payload; long key; }
    static final class Splay { Splay left, right; Node payload; long key; }
    static final class Vertex { Vertex a, b, c, d; long value; }

    static long randomState = 1, lastTick, maxStall;

    // Few, because they take room in the heap that is being measured.
    static final long[] stalls = new long[1 << 13];
    static final long SHORTEST_STALL_NS = 250_000;
    static int stallCount;

    static long nextRandom() {
        randomState = randomState * 6364136223846793005L + 1442695040888963407L;
        return randomState >>> 33;
    }

    static void tick() {
        long t = System.nanoTime();
        long gap = lastTick == 0 ? 0 : t - lastTick;
        maxStall = Math.max(maxStall, gap);
        if (gap >= SHORTEST_STALL_NS && stallCount < stalls.length) stalls[stallCount++] = gap;
        lastTick = t;
    }

    static Node bottomUp(int depth) {
        if (depth == 0) return new Node();
        Node left = bottomUp(depth - 1), right = bottomUp(depth - 1), node = new Node();
        node.left = left;
        node.right = right;
        return node;
    }

    static Node bottomUpWide(int depth) {
        if (depth == 0) return new WideNode();
        Node left = bottomUpWide(depth - 1), right = bottomUpWide(depth - 1), node = new WideNode();
        node.left = left;
        node.right = right;
        return node;
    }

    static Node topDown(int depth, Node node) {
        if (depth == 0) return node;
        node.left = new WideNode();
        node.right = new WideNode();
        topDown(depth - 1, node.left);
        topDown(depth - 1, node.right);
        return node;
    }

    static long count(Node node) {
        return node.left == null ? 1 : 1 + count(node.left) + count(node.right);
    }

    static long trees(long scale) {
        long sum = count(bottomUp(19));
        Node kept = bottomUp(18);
        for (int depth = 4; depth <= 18; depth += 2)
            for (long i = 0; i < scale << (23 - depth); i++) sum += count(bottomUp(depth));
        return sum + count(kept);
    }

    static long gcbench(long scale) {
        long sum = 0;
        Node kept = topDown(16, new WideNode());
        long[] array = new long[500000];
        for (int i = 0; i < array.length; i++) array[i] = i;
        for (int depth = 4; depth <= 16; depth += 2)
            for (long i = 0; i < scale << (22 - depth); i++) {
                sum += count(topDown(depth, new WideNode()));
                sum += count(bottomUpWide(depth));
            }
        return sum + count(kept) + array[1000];
    }

    static Pair prependBoxed(Pair list, long value) {
        Box box = new Box();
        box.value = value;
        Pair pair = new Pair();
        pair.head = box;
        pair.tail = list;
        return pair;
    }

    static long total(Pair list) {
        long sum = 0;
        for (; list != null; list = list.tail) sum += list.head.value;
        return sum;
    }

    static Pair buildAndMap(long round) {
        Pair list = null, mapped = null;
        for (int i = 0; i < 100; i++) list = prependBoxed(list, round + i);
        for (; list != null; list = list.tail) mapped = prependBoxed(mapped, 3 * list.head.value);
        return mapped;
    }

    static long lists(long scale) {
        long sum = 0;
        Pair[] ring = new Pair[2000];
        for (long round = 0; round < scale * 500000; round++) {
            Pair mapped = buildAndMap(round);
            if (round % 64 == 0) ring[(int) (round / 64 % 2000)] = mapped;
            sum += total(mapped);
        }
        for (Pair list : ring) sum += total(list);
        return sum;
    }

    static Entry cacheEntry(long key) {
        long[] payload = new long[(int) (2 + key % 16)];
        for (int i = 0; i < payload.length; i++) payload[i] = key + i;
        Entry entry = new Entry();
        entry.payload = payload;
        entry.key = key;
        return entry;
    }

    static long temporaries(long value, int length) {
        Pair list = null;
        for (int i = 0; i < length; i++) list = prependBoxed(list, value + i);
        return list.head.value;
    }

    static long cache(long scale) {
        long sum = 0;
        int slots = (int) (scale * 1000000);
        Entry[] table = new Entry[slots];
        for (int i = 0; i < slots; i++) table[i] = cacheEntry(nextRandom());
        for (long request = 0; request < 10L * slots; request++) {
            if (request % 256 == 0) tick();
            int slot = (int) (nextRandom() % slots);
            if (request % 4 == 0) table[slot] = cacheEntry(nextRandom());
            else sum += temporaries(table[slot].payload[1], 4);
        }
        return sum;
    }

    static Splay child(Splay node, boolean right) { return right ? node.right : node.left; }

    static void link(Splay node, boolean right, Splay child) {
        if (right) node.right = child;
        else node.left = child;
    }

    static Splay splayTo(Splay top, long key, Splay scratch) {
        Splay smaller = scratch, larger = scratch;
        scratch.left = scratch.right = null;
        while (key != top.key) {
            boolean side = key > top.key;
            Splay next = child(top, side);
            if (next == null) break;
            if (key != next.key && key > next.key == side) {
                link(top, side, child(next, !side));
                link(next, !side, top);
                top = next;
                if (child(top, side) == null) break;
            }
            if (side) smaller = smaller.right = top;
            else larger = larger.left = top;
            top = child(top, side);
        }
        larger.left = top.right;
        smaller.right = top.left;
        top.left = scratch.right;
        top.right = scratch.left;
        return top;
    }

    static long splay(long scale) {
        long sum = 0, size = scale * 100000;
        Splay tree = null, scratch = new Splay();
        for (long i = 0; i < 11 * size; i++) {
            if (i >= size && i % 32 == 0) tick();
            long key = nextRandom() << 32 | i;
            Node payload = bottomUp(3);
            Splay node = new Splay();
            node.payload = payload;
            node.key = key;
            if (tree != null) {
                Splay top = splayTo(tree, key, scratch);
                boolean side = key > top.key;
                link(node, side, child(top, side));
                link(node, !side, top);
                link(top, side, null);
            }
            tree = node;
            if (i < size) continue;
            Splay top = splayTo(tree, nextRandom() << 32, scratch);
            tree = top.right;
            if (top.left != null) {
                tree = splayTo(top.left, Long.MAX_VALUE, scratch);
                tree.right = top.right;
            }
            sum += top.key >> 32;
        }
        return sum + count(tree.payload);
    }

    static Vertex swapEdge(Vertex from, long edge, Vertex to) {
        Vertex old;
        if (edge == 0) { old = from.a; from.a = to; }
        else if (edge == 1) { old = from.b; from.b = to; }
        else if (edge == 2) { old = from.c; from.c = to; }
        else { old = from.d; from.d = to; }
        return old;
    }

    static long graph(long scale) {
        long sum = 0;
        int size = (int) (scale * 500000);
        Vertex[] nodes = new Vertex[size];
        for (long i = 0; i < 21L * size; i++) {
            if (i >= size && i % 256 == 0) tick();
            int at = (int) (i < size ? i : nextRandom() % size);
            if (i < size || i % 4 == 0) {
                Vertex node = new Vertex(), retired = nodes[at];
                node.value = i;
                if (retired != null) retired.a = retired.b = retired.c = retired.d = null;
                nodes[at] = node;
                continue;
            }
            Vertex neighbour = swapEdge(nodes[at], i / 4 % 4, nodes[(int) (nextRandom() % size)]);
            sum += temporaries(neighbour == null ? 0 : neighbour.value, 3);
        }
        return sum;
    }

    public static void main(String[] args) throws IOException {
        long scale = Long.parseLong(args[1]), start = System.nanoTime();
        long checksum = switch (args[0]) {
            case "trees" -> trees(scale);
            case "gcbench" -> gcbench(scale);
            case "lists" -> lists(scale);
            case "cache" -> cache(scale);
            case "splay" -> splay(scale);
            case "graph" -> graph(scale);
            default -> throw new IllegalArgumentException("no Java form of " + args[0]);
        };
        double wall = (System.nanoTime() - start) / 1e6;
        System.out.printf(java.util.Locale.ROOT, "{\"checksum\": %d, \"wall_ms\": %.1f, \"max_stall_ms\": %.2f}%n",
                checksum, wall, maxStall / 1e6);
        String path = System.getenv("BENCH_STALLS");
        if (path == null) return;
        try (PrintWriter file = new PrintWriter(path)) {
            for (int i = 0; i < stallCount; i++) file.println(stalls[i] / 1e6);
        }
    }
}
