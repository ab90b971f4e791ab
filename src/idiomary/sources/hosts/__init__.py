"""Lists the repositories of an organisation on GitHub, GitLab or Gitea."""

from idiomary.sources.hosts.dialects import DIALECTS, Listed
from idiomary.sources.hosts.organisation import Organisation, locations_meant

__all__ = ["DIALECTS", "Listed", "Organisation", "locations_meant"]
