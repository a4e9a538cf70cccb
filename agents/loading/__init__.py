"""From a name, a run folder, a weights file or a bot to an agent."""
