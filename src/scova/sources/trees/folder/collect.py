"""What has changed in this folder since it was last read?"""

from scova.sources.job import Job
from scova.sources.trees.contents import collect_contents
from scova.sources.trees.folder.tree import LocalTree


async def collect(job: Job) -> None:
    await collect_contents(job, LocalTree(job.source, job.index_folder))
