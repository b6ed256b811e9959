# An object stays when an edit of the spec brings it back while a sync waits, and when its Application is renamed.
source "$LAB_HOME/api-steps.sh"
cm precious | put one/all.yaml
hook wait PreSync | put two/hook.yaml
cm other | put two/all.yaml
commit
from() { app "{metadata: {finalizers: [resources-finalizer.argocd.argoproj.io]}, spec: {source: {path: $1}, syncPolicy: {automated: {prune: true}}}}"; }
from one; is yes exists configmap precious; ends Succeeded
uid=$(value configmap precious .metadata.uid)

from two; is yes exists pod wait
from one; finish wait
is yes eval 'field .status.history[].source.path | xargs | grep -qx "one two one" && echo yes'
is "$uid" value configmap precious .metadata.uid

# The controller learns of both changes at once.
"$LAB_HOME/engine" kill
APP=$NAME-renamed from one
kubectl -n argocd delete application "$APP" --wait=false
"$LAB_HOME/engine" start
is '' kubectl -n argocd get application "$APP" --ignore-not-found -o name
APP=$NAME-renamed status Synced
is "$uid" value configmap precious .metadata.uid
