"""What retrieval raises."""


class ServiceError(Exception):
    """An embedder or a vector store cannot be loaded or reached. The message holds no key."""
