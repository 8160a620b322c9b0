"""What happens at a million pages, on a cluster, and after a crash?"""
