"""python -m mdcore.hosts.nuke: write gizmos/ again, after a change to the settings or to the graphs."""

from mdcore.hosts.installing import shipped
from mdcore.hosts.nuke.graphs import node_files
from mdcore.media.files import write_bytes

if __name__ == "__main__":
    for name, text in node_files().items():
        write_bytes(shipped("gizmos") / name, text.encode())
        print(shipped("gizmos") / name)
