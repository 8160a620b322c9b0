"""Work that runs in other processes, or asynchronously, and can be stopped."""
