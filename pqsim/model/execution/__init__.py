"""The processes that ask devices for work: sessions, coordinators and query servers."""
