# The grader for a Mac or Windows, which have no bubblewrap. docs/assignments.md has the command.
FROM docker.io/library/python:3.15-slim

# Students' code runs as other users. They cannot enter /private, where the instructor's folder
# is mounted, whatever permissions the mount itself has.
RUN mkdir -m 700 /private
WORKDIR /private/course
COPY pyproject.toml uv.lock README.md LICENSE ./
COPY banditlab banditlab
COPY docs docs
COPY exercises exercises
COPY notebooks notebooks
COPY solutions solutions

ENV UV_PROJECT_ENVIRONMENT=/opt/banditlab UV_NO_CACHE=1
RUN pip install --no-cache-dir uv && uv sync --locked --no-dev --no-editable
RUN chmod 700 /opt/banditlab/lib/python3.15/site-packages/banditlab/_course/solutions

ENV BANDITLAB_CONTAINER=1 PATH=/opt/banditlab/bin:$PATH
WORKDIR /private/work
ENTRYPOINT ["banditlab"]
