COPY starter/ /app/
RUN git -c init.defaultBranch=main init --quiet \
  && git config user.name Developer && git config user.email developer@example.invalid \
  && git add --all --force && git commit --quiet --message "Initial commit"
RUN @INSTALL@
# What the install made is no change of the agent's.
RUN git checkout --quiet -- . && git ls-files --others --directory | sed 's|^|/|' >>.git/info/exclude
