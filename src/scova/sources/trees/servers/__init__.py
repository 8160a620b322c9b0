"""What every file server needs, whatever its protocol: a walk that can resume, and the reading of its documents."""
