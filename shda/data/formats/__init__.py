"""The file formats behind `shda.data.readers`. Each imports its library only when it is read."""
