"""A plain writer of the container that Outlook's .msg files use. Every stream goes into its store for short ones."""

import struct

END, FREE = 0xFFFFFFFE, 0xFFFFFFFF


def padded(content, size, filler=b"\0"):
    return content + filler * (-len(content) % size)


def chain(first, content, size):
    count = -(-len(content) // size)
    return [*range(first + 1, first + count), END][:count]


def compound_file(tree):
    """`tree` maps each name to bytes, or to another such dict."""
    entries, short, short_table = [["Root Entry", 5, FREE, FREE, 0, 0]], bytearray(), []

    def add(children, parent):
        previous = None
        for name, value in children.items():
            is_folder, number = isinstance(value, dict), len(entries)
            entries.append([name, 1 if is_folder else 2, FREE, FREE, len(short_table), 0 if is_folder else len(value)])
            entries[previous or parent][2 if previous else 3], previous = number, number
            if is_folder:
                add(value, number)
            else:
                short_table.extend(chain(len(short_table), value, 64))
                short.extend(padded(value, 64))

    add(tree, 0)
    parts = [bytes(short), struct.pack(f"<{len(short_table)}I", *short_table), bytes(128 * len(entries))]
    table, firsts = [0xFFFFFFFD], []
    for part in parts:
        firsts.append(len(table))
        table += chain(len(table), part, 512)
    entries[0][4:] = firsts[0], len(short)
    parts[2] = b"".join(
        struct.pack(
            "<64sHBB3I36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, FREE, right, child, first, size
        )
        for name, kind, right, child, first, size in entries
    )
    head = struct.pack(
        "<8s16x5H10x8I",
        bytes.fromhex("d0cf11e0a1b11ae1"),
        62,
        3,
        0xFFFE,
        9,
        6,
        1,
        firsts[2],
        0,
        4096,
        firsts[1],
        -(-len(parts[1]) // 512),
        END,
        0,
    )
    sectors = [head + bytes(4), struct.pack(f"<{len(table)}I", *table)]
    return b"".join([*(padded(one, 512, b"\xff") for one in sectors), *(padded(part, 512) for part in parts)])
